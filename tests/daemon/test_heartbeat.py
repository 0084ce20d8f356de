from types import SimpleNamespace

from infer.fronts.daemon.heartbeat import tick
from support.channels import Notebook
from support.command import write
from support.model import Reply


def test_daemons_share_one_tick_an_interval():
    jobs = []
    daemon = SimpleNamespace(notes=Notebook(), submit=jobs.append)
    assert [tick(daemon, 60, now) for now in (1000, 1001, 1059, 1060, 1061, 9000)] == [60, 59, 1, 60, 59, 60]
    assert len({job.id for job in jobs}) == len(jobs) == 3


def test_the_model_is_woken_only_when_the_check_finds_something(infer, model, daemons):
    heartbeat = {"enabled": True, "interval": "1s", "initial_delay": "0s", "model": "small", "prompt": "Any news?"}
    infer.configure(heartbeat | {"check": "cat inbox && rm inbox"}, "heartbeat.yaml")
    infer.configure({"agent": {"system_prompt_heartbeat": "You keep watch."}}, "prompts.yaml")
    model.play(Reply("Dealt with."))
    daemon = daemons()
    daemon.wait_for("Heartbeat idle")
    assert not model.requests
    write(infer.workspace / "draft", "the build is red").rename(infer.workspace / "inbox")
    ran = daemon.wait_for("Heartbeat ran")
    request = model.requests[0]
    assert (ran["answer"], request.body["model"]) == ("Dealt with.", "small")
    assert request.messages[0]["content"].startswith("You keep watch.")
    assert b"the build is red" in request.raw
    assert b"Any news?" in request.raw
    [saved] = (infer.home / ".infer/conversations").rglob(f"{ran['conversation']}.jsonl")
    assert "the heartbeat's check" in saved.read_text()


def test_the_agent_can_borrow_its_system_prompt(infer, model):
    infer("agent", "--heartbeat", "tick")
    assert "a timer has woken" in model.requests[0].messages[0]["content"]
