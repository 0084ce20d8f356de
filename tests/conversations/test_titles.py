import threading

from infer.app.agent import Agent
from infer.app.conversation.titles import name_in_background
from infer.app.profiles import PIPE
from infer.core.messages import user
from infer.fronts.lines import Lines
from infer.host.settings.load import load
from support.command import read_jsonl, wait_until


def test_the_chat_goes_on_while_its_title_is_written(infer, model, workspace):
    release = threading.Event()
    model.play("First.", lambda seen: release.wait(15) and "A title", "Second.")
    with Agent(load(workspace, infer.env, {}), PIPE._replace(resident=()), Lines()) as agent:
        agent.run(user("one"))
        name_in_background(agent)
        wait_until(lambda: len(model.requests) == 2)
        assert agent.run(user("two"))["content"] == "Second."
        name_in_background(agent)
        release.set()
        wait_until(lambda: "A title" in agent.conversation.file.path.read_text())
        agent.run(user("three"))
        name_in_background(agent)
    assert len(model.requests) == 4
    assert b"A title" not in model.requests[-1].raw
    assert [entry["note"] for entry in read_jsonl(agent.conversation.file.path) if "note" in entry] == [
        "usage",
        "title",
    ]
