import json

import pytest

from support.command import read_jsonl, write
from support.model import Http, Reply, bash, call


def hooks(infer, *entries):
    infer.configure({"enabled": True, "hooks": [{"name": "check"} | entry for entry in entries]}, "hooks.yaml")


def reminders(infer, *entries):
    infer.configure({"reminders": [{"name": "note", "text": "Mind."} | entry for entry in entries]}, "reminders.yaml")


def reminded(model):
    """The numbers of the requests that end with a reminder."""
    return [n for n, seen in enumerate(model.requests, 1) if "<system-reminder>" in seen.messages[-1]["content"]]


def test_hooks_get_each_event_as_json(infer, model, workspace):
    points = ["pre_session", "pre_stream", "post_stream", "pre_tool", "post_tool", "post_session"]
    hooks(infer, *({"hook": point, "command": "cat >>events; echo >>events"} for point in points))
    model.play(call("write", path="big", content="x" * 300_000))
    infer("agent", "go")
    events = read_jsonl(workspace / "events")
    assert [event["hook"] for event in events] == [*points[:5], "pre_stream", "post_stream", "post_session"]
    assert (events[0]["prompt"], events[-1]["answer"]) == ("go", "All done.")
    assert len(events[3]["arguments"]["content"]) == 300_000


def test_a_message_in_mid_run_fires_the_queue_points(infer, workspace):
    hooks(infer, *({"hook": f"{at}_queue_drain", "command": "cat >>events; echo >>events"} for at in ("pre", "post")))
    write(workspace / "log.jsonl", json.dumps({"role": "user", "content": "also this", "steer": True}) + "\n")
    infer("-S", "log.jsonl", "go")
    assert [event["messages"] for event in read_jsonl(workspace / "events")] == [["also this"]] * 2


@pytest.mark.parametrize(
    ("command", "said"),
    [("echo not today; exit 2", "not today"), ("sleep 60", "timed out"), ("./missing", "status 127")],
)
def test_a_guard_that_does_not_succeed_refuses_the_call(infer, model, workspace, command, said):
    hooks(infer, {"hook": "pre_tool", "command": command, "timeout": 1, "tools": ["Write"]})
    model.play(call("write", path="refused", content="x"), bash("touch allowed"))
    infer("agent", "--yolo", "go")
    assert said in model.results[0]
    assert [path.name for path in workspace.iterdir()] == ["allowed"]


def test_failures_after_a_tool_reach_the_model_and_others_the_user(infer, model):
    hooks(infer, {"hook": "post_tool", "command": "echo lint; false"}, {"hook": "post_session", "command": "exit 4"})
    model.play(bash("echo hi"))
    done = infer("go")
    assert model.results == ["hi\n\nThe hook check exited with status 1:\nlint"]
    assert "exited with status 4" in done.stderr


@pytest.mark.parametrize("escalate", ["", "full"])
def test_a_hook_is_confined_unless_the_user_lifts_the_sandbox(infer, home, escalate):
    hooks(infer, {"hook": "post_session", "command": "touch ~/.infer/mark", "escalate": escalate})
    infer("go")
    assert (home / ".infer/mark").exists() == bool(escalate)


@pytest.mark.parametrize("point", ["pre_session", "post_session"])
def test_what_a_hook_changed_can_be_undone(infer, workspace, point):
    file = write(workspace / "a.txt", "before\n")
    hooks(infer, {"hook": point, "command": "echo after >a.txt"})
    infer("agent", "go")
    assert file.read_text() == "after\n"
    infer("undo")
    assert file.read_text() == "before\n"


def test_a_projects_hooks_wait_for_trust(infer, workspace):
    write(workspace / ".infer/hooks.yaml", "enabled: true\nhooks: [{name: a, hook: pre_session, command: touch ran}]")
    assert "not trusted" in infer("go").stderr
    assert not (workspace / "ran").exists()
    infer("trust")
    infer("go")
    assert (workspace / "ran").exists()


def test_guards_hold_for_subagents_and_session_hooks_run_once(infer, model, workspace):
    hooks(
        infer,
        {"hook": "pre_tool", "command": "false", "tools": ["bash"]},
        {"hook": "post_session", "command": "echo end >>ends"},
    )
    model.play(call("agent", description="Make a file"), bash("touch made"))
    infer("agent", "go")
    assert "The hook check" in model.requests[2].messages[-1]["content"]
    assert {path.name: path.read_text() for path in workspace.iterdir()} == {"ends": "end\n"}


def test_plan_mode_runs_no_formatter(infer, workspace):
    hooks(infer, {"hook": "post_session", "command": "touch ran"})
    infer("go", env={"INFER_AGENT_MODE": "plan"})
    assert not (workspace / "ran").exists()


def test_a_hook_without_a_point_stops_the_run(infer):
    hooks(infer, {"command": "true"})
    assert "entry 1 of hooks has no `hook`" in infer("go", status=1).stderr


def test_hooks_that_were_never_switched_on_say_so(infer):
    infer.configure("hooks: [{name: a, hook: pre_tool, command: 'false'}]", "hooks.yaml")
    assert "enabled: true" in infer("go").stderr


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({}, [1, 2, 3, 4]),
        ({"trigger": "once"}, [1]),
        ({"trigger": "interval", "interval": 2}, [2, 4]),
        ({"trigger": "turns_before_max", "threshold": 7}, [3, 4]),
        ({"hook": "pre_session"}, [1]),
        ({"hook": "post_session"}, [5]),
        ({"name": "memory-consult"}, []),
    ],
)
def test_reminders_follow_their_triggers(infer, model, entry, expected):
    reminders(infer, entry)
    model.play(*(bash(f"echo {n}") for n in range(3)))
    infer("go")
    assert reminded(model) == expected


def test_a_request_that_is_sent_again_after_an_overflow_is_one_step(infer, model):
    reminders(infer, {"trigger": "turns_before_max", "threshold": 1})
    too_long = Http(json.dumps({"error": {"message": "the request exceeds the available context size"}}), 400)
    script = iter([bash("seq 3000"), too_long, bash("echo 2"), bash("echo 3")])
    model.play(then=lambda seen: next(script, "All done.") if seen.tool_names else "A summary.")
    infer("-n", 5, "go")
    assert reminded(model) == [len(model.requests)]


def test_a_reminder_is_appended_after_all_results(infer, model):
    reminders(infer, {"hook": "pre_tool", "text": "<system-reminder>\nMind.\n</system-reminder>"})
    model.play(Reply(calls=[("bash", {"command": "echo a"}), ("bash", {"command": "echo b"})]))
    assert infer("go").stdout == "All done.\n"
    first, second = (seen.messages for seen in model.requests)
    assert second[: len(first)] == first
    assert [each["content"] for each in second[-3:]] == ["a", "b", "<system-reminder>\nMind.\n</system-reminder>"]


def test_once_holds_when_the_conversation_is_resumed(infer, model):
    reminders(infer, {"hook": "pre_session", "trigger": "once"})
    infer("go")
    infer("-c", "again")
    assert reminded(model) == [1]


def test_slash_commands_work_beside_hooks(infer):
    hooks(infer, {"hook": "post_session", "command": "true"})
    assert infer("repl", stdin="hi\n/mode\n").stdout.endswith("Mode: standard\n")
