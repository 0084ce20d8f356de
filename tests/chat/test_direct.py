"""`!command` and `!!tool`, in any chat."""

import json

import pytest

from support.command import write


def test_a_command_runs_outside_the_sandbox_and_asks_no_model(infer, model, home):
    done = infer("repl", stdin="!echo made > ~/note; echo $((6 * 7)); exit 3\n")
    assert "42\n[Exit status 3]" in done.stdout
    assert (home / "note").read_text() == "made\n"
    assert not model.requests


def test_the_model_reads_the_output_later_without_its_secrets(infer, model, workspace, home):
    write(workspace / ".env", "SERVICE_TOKEN=q8Zr2LmX91vTb7Kd40Ws\n")
    infer("repl", stdin="!cat .env\nwhat is it?\n")
    sent = json.dumps(model.requests[0].messages)
    assert "SERVICE_TOKEN=" in sent
    assert "q8Zr2" not in sent + "".join(each.read_text() for each in home.rglob("*.jsonl"))


@pytest.mark.parametrize("line", ['!!write(path="a", content="x")', '!!write {"path": "a", "content": "x"}'])
def test_a_tool_runs_as_approved(infer, model, workspace, line):
    infer("repl", stdin=f"{line}\n")
    assert (workspace / "a").read_text() == "x"
    assert not model.requests


def test_a_tool_does_not_leave_the_sandbox_unasked(infer, home):
    infer("repl", stdin='!!bash(command="touch ~/out", escalate="full", background=false)\n', status=None)
    assert not (home / "out").exists()


def test_a_malformed_line_gets_advice(infer):
    lines = ["!!", "!!read(a)", "!!read(path=open('a'))", "!!read [1]", "!!read(", "!", "!!nothing"]
    errors = infer("repl", stdin="\n".join(lines), status=1).stderr
    assert errors.count("Write !!tool(") == 5
    assert "Put a shell command" in errors
    assert "There is no tool nothing" in errors


def test_a_markdown_image_is_a_prompt(infer, model):
    infer("repl", stdin="![logo](logo.png) is broken\n")
    assert "is broken" in model.requests[0].messages[-1]["content"]
