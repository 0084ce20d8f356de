"""The reminder to verify, and the guard against repeating a failure."""

import json

import pytest

from support.model import bash, call

EDIT = call("write", path="a.py", content="print(1)\n")
FAIL = bash("echo x >> runs; false")


def reminders(model):
    return sum("have run nothing" in (message["content"] or "") for message in model.requests[-1].messages)


def answer_of(infer, tmp_path, *flags):
    infer("agent", "--result-file", tmp_path / "result", *flags, "go")
    return json.loads((tmp_path / "result").read_text())["final_assistant"]


def test_an_unchecked_edit_gets_one_reminder(infer, model, tmp_path):
    model.play(EDIT, "Written.", call("write", path="b.py", content=""), "Written twice.")
    assert answer_of(infer, tmp_path) == "Written twice."
    assert reminders(model) == 1


@pytest.mark.parametrize("flags", [[], ["-n", 2]], ids=["silence", "no steps left"])
def test_the_answer_stands_if_the_reminder_brings_nothing(infer, model, tmp_path, flags):
    model.play(EDIT, "Written.", "")
    assert answer_of(infer, tmp_path, *flags) == "Written."


@pytest.mark.parametrize(
    ("steps", "settings"),
    [
        ([EDIT, bash("true")], {}),
        ([call("write", path="notes.md", content="hi")], {}),
        ([EDIT], {"agent": {"verify_edits": False}}),
        ([EDIT], {"tools": {"bash": {"enabled": False}}}),
    ],
    ids=["checked", "prose", "switched off", "no shell"],
)
def test_there_is_no_needless_reminder(infer, model, workspace, steps, settings):
    infer.configure(settings)
    model.play(*steps)
    infer("agent", "go")
    assert (workspace / steps[0].calls[0][1]["path"]).exists()
    assert reminders(model) == 0


@pytest.mark.parametrize("command", [["agent"], []], ids=["agent", "pipe"])
def test_a_failing_call_is_warned_then_withheld_until_something_changes(infer, model, workspace, command):
    model.play(*[FAIL] * 5, bash("touch fix"), FAIL)
    infer(*command, "go")
    assert ["Do not send it again" in result for result in model.results[:3]] == [False, False, True]
    assert [result.startswith("Not run") for result in model.results[3:]] == [True, True, False, False]
    assert (workspace / "runs").read_text() == "x\n" * 4


@pytest.mark.parametrize("command", ["echo x >> runs", "echo x >> runs; wc -l runs; false"])
def test_successes_and_failures_that_differ_may_repeat(infer, model, workspace, command):
    model.play(*[bash(command)] * 6)
    infer("agent", "go")
    assert (workspace / "runs").read_text() == "x\n" * 6
