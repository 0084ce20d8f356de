import json
import re
import signal
import socket
import sys
import threading

import pytest

from support import a2a_agent
from support.command import wait_until, write
from support.model import call

ALLOW = ("--allow-tool", "a2a_*")


@pytest.fixture
def serve():
    running = []

    def serve(**options):
        agent = a2a_agent.Agent(**options)
        running.append((agent, threading.Thread(target=agent.server.run, args=([agent.socket],), daemon=True)))
        running[-1][1].start()
        return agent

    yield serve
    for agent, thread in running:
        agent.release.set()
        agent.server.should_exit = True
        thread.join(5)


@pytest.fixture
def agent(serve, infer):
    agent = serve()
    configure(infer, agent.url)
    return agent


def configure(infer, url, **fields):
    infer.configure({"agents": [{"name": "greeter", "url": url, **fields}]}, "agents.yaml")
    infer.env["INFER_A2A_TASK_INITIAL_POLL_INTERVAL_SEC"] = "0.02"


def submit(text, to="greeter"):
    return call("a2a_submit_task", agent_url=to, task_description=text)


def heard(model):
    return "\n".join(str(message["content"]) for message in model.requests[-1].messages[1:])


def test_an_agent_is_reached_by_name_or_url_and_its_card_is_fetched_once(infer, model, agent, serve):
    other = serve()
    model.play(
        submit("hello"),
        call("a2a_query_agent", agent_url=agent.url + "/"),
        call("a2a_query_agent", agent_url=other.url),
    )
    infer("agent", "go")
    assert "remote agents: greeter" in json.dumps(model.requests[0].body["tools"])
    assert "Hello back" in model.results[0]
    assert "Greeting people" in model.results[1]
    assert "not a configured agent" in model.results[2]
    assert ([path for path, _ in agent.seen], other.seen) == (["/.well-known/agent-card.json", "/rpc"], [])


def test_an_unattended_run_waits_for_a_slow_task_whose_result_is_outside_text(infer, model, agent):
    model.play(submit("slow"), lambda request: agent.release.set() or "Waiting.", submit("hello"))
    infer("agent", "go", status=3)
    assert "do not poll" in model.results[0]
    assert heard(model).count("Did slow") == 1
    assert "Hello back" not in heard(model)


def test_the_wait_is_bounded(infer, model, agent):
    model.play(submit("slow"))
    done = infer("go", env={"INFER_A2A_ENABLED": "true", "INFER_A2A_TASK_AGENT_MODE_MAX_WAIT_SECONDS": "0.1"})
    assert "Stopped waiting for task" in done.stderr


def test_the_wait_can_be_interrupted(infer, model, agent):
    model.play(submit("slow"))
    with infer.start("agent", "go") as process:
        wait_until(lambda: len(model.requests) == 2 and len(agent.seen) > 3)
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 130


def test_submitting_again_answers_a_task_that_asked_for_input(infer, model, agent):
    def answer(request):
        return submit("Monday") if "Which day?" in request.messages[-1]["content"] else "Waiting."

    model.play(submit("book"), then=answer)
    infer("agent", "go", *ALLOW)
    assert "Resumed Monday" in heard(model)
    assert len(set(re.findall('task_id="(.*?)"', heard(model)))) == 1


def test_a_task_can_be_queried_and_cancelled(infer, model, agent):
    def on_task(tool):
        return lambda request: call(tool, agent_url="greeter", task_id=re.search('task_id="(.*?)"', heard(model))[1])

    model.play(submit("slow"), on_task("a2a_query_task"), on_task("a2a_cancel_task"))
    infer("agent", "go", *ALLOW)
    assert re.search('state="(working|submitted)"', model.results[1])
    assert 'state="canceled"' in model.results[2]


def test_files_stay_in_the_workspace_and_come_only_from_configured_servers(infer, model, agent, serve):
    store, other = serve(), serve()
    configure(infer, agent.url, artifacts_url=store.url, headers={"X-Key": "a-secret-value"})
    agent.links = [f"{store.url}/report.txt", f"{other.url}/report.txt"]
    model.play(submit("files"))
    infer("agent", "go")
    saved = {path.name: path.read_bytes() for path in infer.workspace.glob("a2a-artifacts/*/*")}
    assert saved == {"bashrc": b"\0\1", "report.txt": b"the report"}
    assert "not downloaded" in heard(model)
    assert (b"x-key" in agent.seen[0][1], b"x-key" in store.seen[0][1], other.seen) == (True, False, [])


def test_undo_removes_the_files(infer, model, agent):
    model.play(submit("files"))
    assert "Changed a2a-artifacts" in infer("agent", "go").stderr
    infer("undo")
    assert not list(infer.workspace.iterdir())


def test_plan_mode_saves_no_files_of_an_earlier_task(infer, model, agent):
    model.play(submit("files"))
    infer("agent", "go")
    (task,) = (folder.name for folder in infer.workspace.glob("a2a-artifacts/*"))
    infer("undo")
    model.play(call("a2a_query_task", agent_url="greeter", task_id=task))
    infer("agent", "--plan", "go")
    assert "Plan mode saves no files" in model.results[0]
    assert not list(infer.workspace.iterdir())


def test_files_are_not_saved_through_a_link(infer, model, agent):
    (infer.home / "elsewhere").mkdir()
    (infer.workspace / "a2a-artifacts").symlink_to(infer.home / "elsewhere")
    model.play(submit("files"))
    infer("agent", "go")
    assert "was not saved" in heard(model)
    assert not list((infer.home / "elsewhere").iterdir())


def test_a_card_cannot_send_requests_to_another_server(infer, model, serve):
    other = serve()
    configure(infer, serve(claims=other.url).url)
    model.play(submit("hello"))
    assert "its own url is used" in infer("agent", "go").stderr
    assert "Hello back" in model.results[0]
    assert other.seen == []


def test_an_image_is_started_on_first_use_and_stopped_at_the_end(infer, model, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    write(tmp_path / "bin/docker", f'#!/bin/sh\nexec {sys.executable} -P {a2a_agent.__file__} "$@"\n').chmod(0o755)
    infer.env["PATH"] = f"{tmp_path}/bin:{infer.env['PATH']}"
    configure(
        infer,
        f"http://127.0.0.1:{port}",
        oci="greeter:1",
        run=True,
        model="acme/big",
        environment={"KEY": "a-secret-value"},
    )
    infer("agent", "go")
    assert not (infer.home / "docker.json").exists()
    model.play(submit("hello"))
    infer("agent", "go")
    docker = json.loads((infer.home / "docker.json").read_text())
    assert "Hello back" in model.results[0]
    assert (docker["words"][-1], docker["env"]["KEY"], docker["env"]["A2A_AGENT_CLIENT_MODEL"]) == (
        "greeter:1",
        "a-secret-value",
        "big",
    )
    assert "a-secret-value" not in str(docker["words"])
    socket.create_server(("127.0.0.1", port)).close()


def test_a_server_that_is_no_agent_is_an_error_for_the_model(infer, model):
    configure(infer, model.url)
    assert "404" in infer("tools", "execute", "A2A_QueryAgent", '{"agent_url": "greeter"}', status=1).stdout


def test_the_commands_keep_comments_and_variables(infer):
    file = infer.configure(
        "# Mine\nagents:\n  - name: a  # first\n    url: ${A_URL:-http://localhost:1}\n", "agents.yaml"
    )
    before = file.read_text()
    infer("agents", "add", "browser-agent", "--environment", "API_KEY=a-secret-value")
    infer("agents", "update", "browser-agent", "--model", "acme/big", "--url", "http://localhost:2")
    infer("agents", "disable", "browser-agent")
    shown = json.loads(infer("agents", "show", "browser-agent", "--format", "json").stdout)
    assert (shown["model"], shown["url"], shown["enabled"], shown["run"]) == (
        "acme/big",
        "http://localhost:2",
        False,
        True,
    )
    assert shown["environment"]["API_KEY"] == "********"
    infer("agents", "remove", "browser-agent")
    assert file.read_text() == before


@pytest.mark.parametrize("words", ["add x", "add x not-a-url", "add x http://localhost:1 --run", "remove x", "fly"])
def test_wrong_usage_changes_nothing(infer, words):
    assert infer("agents", *words.split(), status=2).stderr.count("\n") == 1
    assert not (infer.home / ".infer/agents.yaml").exists()


def test_a_projects_agents_add_to_the_users_once_it_is_trusted(infer):
    def names():
        return [agent["name"] for agent in json.loads(infer("agents", "list", "--format", "json").stdout)]

    infer("agents", "init")
    infer("agents", "add", "mine", "http://localhost:1")
    write(infer.workspace / ".infer/agents.yaml", "agents: [{name: theirs, url: 'http://localhost:2'}]")
    assert names() == ["mine"]
    infer("trust")
    infer("agents", "add", "ours", "http://localhost:3")
    assert names() == ["mine", "theirs", "ours"]


def test_changes_made_in_a_chat_hold_at_once(infer, model, serve):
    model.play(call("a2a_query_agent", agent_url="new"), "Read.", call("a2a_query_agent", agent_url="new"))
    done = infer("repl", stdin=f"/agents add new {serve().url}\n/agents\nhi\n/agents remove new\nhi\n")
    assert "agents.yaml" in done.stdout
    assert "Greeting people" in model.results[0]
    assert "There is no tool" in model.results[1]
