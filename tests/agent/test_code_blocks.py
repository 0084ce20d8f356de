"""A small model works in code blocks: what they do, what it is shown, and when it is made to go on."""

import json
from itertools import pairwise

import pytest

from support.command import write
from support.model import Reply

CALC = "def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return 2 * a\n"
FIXED = CALC.replace("a - b", "a + b")


@pytest.fixture(autouse=True)
def small(infer):
    infer.env |= {"INFER_MODEL": "SmolLM3-3B", "INFER_AGENT_VERIFY_EDITS": "false"}


@pytest.fixture
def calc(workspace):
    return write(workspace / "calc.py", CALC)


def block(code, language="bash"):
    return f"```{language}\n{code.rstrip()}\n```"


def told(model, request=-1):
    return model.requests[request].messages[-1]["content"]


@pytest.mark.parametrize(
    "reply",
    [
        f"File: calc.py\n{block(FIXED, 'python')}",
        f"**File:** `calc.py`\n\n{block(FIXED, '')}",
        block(f"# File: calc.py\n{FIXED}", "python"),
        block(f"calc.py\n{FIXED}", "python"),
        f"```bash\nFile: calc.py\n{block(FIXED, 'python')}",
        f"I will fix it.\n{block(FIXED, 'python')}\nThat adds.",
        "1. Fix it:\n" + "".join(f"   {line}\n" for line in block(FIXED, "python").split("\n")),
    ],
)
def test_a_file_is_saved_however_it_is_labelled_and_can_be_undone(infer, model, calc, reply):
    model.play(reply, "Fixed.")
    infer("agent", "add is wrong")
    assert calc.read_text() == FIXED
    assert "tools" not in model.requests[0].body
    infer("undo")
    assert calc.read_text() == CALC


def test_a_new_file_takes_its_name_from_the_task(infer, model, workspace):
    model.play(block(FIXED, "python"), "Written.")
    infer("agent", "Write add and double in lib/calc.py.")
    assert (workspace / "lib/calc.py").read_text() == FIXED


def test_a_file_keeps_the_blocks_within_it(infer, model, workspace):
    readme = f"# Calc\n\n{block('make test')}\n\nThat is all.\n"
    model.play(f"File: README.md\n{block(readme, 'markdown')}", "Written.")
    infer("agent", "write a readme")
    assert (workspace / "README.md").read_text() == readme


def test_python_that_is_no_file_is_run(infer, model, workspace):
    model.play(block("print(6 * 7, '$HOME', file=open('answer.txt', 'w'))", "python"), "Done.")
    infer("agent", "work it out")
    assert (workspace / "answer.txt").read_text() == "42 $HOME\n"
    assert "File: answer.txt\n```txt\n42 $HOME\n```" in told(model)


def test_a_fragment_never_replaces_a_file(infer, model, calc):
    fragment = block("def add(a, b):\n    return a + b", "python")
    model.play(fragment, f"File: calc.py\n{fragment}", "I give up.")
    infer("agent", "fix add in calc.py")
    assert calc.read_text() == CALC
    assert all("calc.py would lose double" in told(model, request) for request in (1, 2))


def test_a_script_that_uses_a_file_does_not_replace_it(infer, model, workspace):
    source = write(workspace / "one.py", "def one():\n    return 1\n")
    model.play(block("from one import one\n\nprint(one() + 41)", "python"), "It works.")
    infer("agent", "check one in one.py")
    assert (source.read_text(), told(model, 1)[:3]) == ("def one():\n    return 1\n", "42\n")


def test_a_file_that_the_reply_cut_off_is_not_saved(infer, model, calc):
    model.play(Reply(f"File: calc.py\n```python\n{FIXED}\ndef half(", finish="length"))
    infer("agent", "extend calc.py")
    assert calc.read_text() == CALC


def test_quoted_code_and_a_recap_are_not_carried_out(infer, model, calc, workspace):
    command = block("echo x >> runs")
    model.play(command, f"I ran {command}\nIt has\n{block('    return 2 * a', 'python')}".replace("ran ", "ran\n"))
    infer("agent", "note a run of calc.py")
    assert ((workspace / "runs").read_text(), calc.read_text(), len(model.requests)) == ("x\n", CALC, 2)


def test_nothing_runs_after_the_first_command_or_a_failed_line(infer, model, workspace):
    model.play(block("touch one\nfalse\ntouch two") + "\nOr else:\n" + block("touch three"))
    infer("agent", "go")
    assert [path.name for path in workspace.iterdir()] == ["one"]
    assert "Or else" not in json.dumps(model.requests[-1].messages)


def test_the_files_that_matter_are_read_for_it_and_no_others(infer, model, calc, workspace, home):
    write(workspace / "other.py", "unrelated = 1\n" * 300)
    write(workspace / "lib/helper.py", "raise ValueError('from the helper')\n")
    write(workspace / ".env", "WORD=dotted\n")
    (workspace / "link.txt").symlink_to(write(home / "private.txt", "outside"))
    model.play(block("python3 lib/helper.py"))
    infer("agent", "calc.py, .env and link.txt are wrong")
    first = told(model, 0)
    assert first.index("lib/helper.py") < first.index(CALC) < first.index("Task: calc.py")
    assert not any(text in first for text in ("unrelated", "from the helper", "dotted", "outside"))
    assert "File: lib/helper.py\n```python\nraise" in told(model, 1)


def test_each_request_extends_the_last(infer, model, calc):
    model.play("Let me see.", block("false"), f"Now:\n{block(FIXED, 'python')}\nGood.", block("echo 1 > out"), "Done.")
    infer("agent", "fix calc.py")
    seen = [request.messages for request in model.requests]
    assert len(seen) == 6
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(seen))


@pytest.mark.parametrize(
    ("steps", "advice"),
    [
        ([], "Nothing has been done yet"),
        ([block("false")], "The last step failed"),
        ([block("grep x /dev/null | sort > found.txt")], "left a file empty"),
        ([block("echo x > other.txt")], "The task names out.txt, which does not exist"),
        ([block("sed s/a/b/ out.txt || true")], "No file has changed yet"),
        ([block("cp /etc/passwd new/"), block("mkdir new")], "has not run since:\ncp /etc/passwd new/"),
    ],
)
def test_a_claim_to_be_done_is_doubted(infer, model, steps, advice):
    model.play(*steps, "It is done.")
    infer("agent", "write out.txt")
    assert advice in told(model, len(steps) + 1)


@pytest.mark.parametrize(("more", "runs"), [("", 1), (" Don't run it.", 0)])
def test_the_command_that_the_task_names_is_run_after_a_change(infer, model, calc, workspace, more, runs):
    write(workspace / "check.py", "print('x', file=open('runs', 'a'))\n")
    record = write(workspace / "runs", "")
    model.play(block(FIXED, "python"), "It passes now.", "Done.")
    infer("agent", f"Fix calc.py, so that python3 check.py passes.{more}")
    assert record.read_text() == "x\n" * runs


def test_the_answer_to_a_question_stands(infer, model, tmp_path):
    model.play("It is 42.", "Nothing needs doing.", "Really.")
    infer("agent", "--result-file", tmp_path / "result", "what is six times seven")
    assert json.loads((tmp_path / "result").read_text())["final_assistant"] == "It is 42."


def test_a_model_that_keeps_failing_is_stopped(infer, model):
    model.play(*[block("false")] * 9)
    assert "the last 4 steps failed" in infer("agent", "go", status=1).stderr
    assert len(model.requests) == 4


def test_a_second_try_asks_for_the_network(infer, model):
    model.play(*[block("echo Could not resolve host; false")] * 2, "I may not.")
    assert "--allow-network" in infer("agent", "fetch it", status=3).stderr


@pytest.mark.parametrize("mode", ["plan", "standard"])
def test_blocks_need_the_same_permission_as_calls(infer, model, calc, workspace, mode):
    model.play(block(FIXED, "python"), block("touch made"), "I may not.")
    infer("agent", "--mode", mode, "fix calc.py", status=None)
    assert (calc.read_text(), (workspace / "made").exists(), len(model.requests)) == (CALC, False, 3)


def test_in_a_chat_an_answer_is_left_alone(infer, model, calc):
    model.play(f"Like this:\n{block('print([1, 2][::-1])', 'python')}")
    infer("repl", "--yolo", stdin="how do I reverse a list\n")
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("env", "has_own_tool", "in_blocks"),
    [
        ({"INFER_MODEL": "scripted"}, False, False),
        ({"INFER_MODEL": "scripted", "INFER_AGENT_CODE_BLOCKS": "true"}, False, True),
        ({"INFER_AGENT_CODE_BLOCKS": "false"}, False, False),
        ({"INFER_TOOLS_SCHEDULE_ENABLED": "true"}, True, False),
    ],
)
def test_it_is_the_default_only_for_the_small_model_with_the_usual_tools(infer, model, env, has_own_tool, in_blocks):
    infer("agent", "go", env=env)
    assert ("bash" not in model.requests[0].tool_names) == in_blocks
    assert ("schedule" in model.requests[0].tool_names) == has_own_tool


LONG = CALC.replace("    return 2 * a", "    b = a\n    b += a\n    return b")
DIFF = " def add(a, b):\n-    return a - b\n+    return a + b\n def double(a):\n     return 2 * a"
FILES = {
    "calc.py": CALC,
    "long.py": LONG,
    "one.py": "def one():\n    return 1\n",
    "fruit.txt": "pear\nfig\nfig\nkiwi\n",
}
FILES |= {"clean.sh": "#!/bin/sh\nrm fruit.txt\n", "wide.txt": f"a\nb\n{'c' * 2001}\n"}
FILES |= {"dos.py": "\ufeffx = 1\r\ny = 2\r\nz = 3\r\n", "d.json": '{\n"a": 1\n}\n'}


def contents(workspace):
    return {path.name: path.read_bytes().decode() for path in workspace.iterdir()}


@pytest.mark.parametrize(
    ("task", "reply"),
    [
        ("fix long.py", f"File: long.py\n{block(FIXED.replace('return 2 * a', '# ... rest unchanged'), 'python')}"),
        ("fix long.py", f"File: long.py\n{block(FIXED.replace('return 2 * a', '...'), 'python')}"),
        ("fix wide.txt", "File: wide.txt\n" + block(f"A\nb\n{'c' * 2000} [The line goes on.]", "")),
        ("add two to one.py, like one", block("def two():\n    return 2", "python")),
        ("fix calc.py", block(DIFF, "diff")),
        ("fix calc.py", f"File: calc.py\n```python\n{FIXED}\nFile: new.py\n{block('x = 1', 'python')}"),
        ("sort fruit.txt for me to see", block("fig\nkiwi\npear", "")),
        ("look at dos.py", block("x = 1\ny = 2", "python")),
        ("count the keys of d.json, as JSON", block('{\n"keys": 1\n}', "json")),
        ("list the code", block("new.py\nold.py", "")),
        ("set up logging", block("file: out.log\nlevel: info", "yaml")),
        ("How do I delete the text files?", block("rm *.txt")),
        ("What is wrong with calc.py?", block(FIXED, "python")),
        ("Why is clean.sh dangerous?", block("rm fruit.txt")),
        ("review clean.sh", f"clean.sh has this line:\n{block('rm fruit.txt')}"),
        ("work it out", block('print("""\nPYTHON\ntouch escaped\n""")', "python")),
    ],
    ids=lambda text: text[:30],
)
def test_examples_quotations_and_parts_change_nothing(infer, model, workspace, task, reply):
    for name, text in FILES.items():
        write(workspace / name, text)
    model.play(reply)
    infer("agent", task)
    assert contents(workspace) == FILES


@pytest.mark.parametrize(
    ("task", "reply", "path", "text"),
    [
        ("list it", "File: list.txt\n" + block("calc.py\nb.py", ""), "list.txt", "calc.py\nb.py\n"),
        ("go", "File: new.py (the first version)\n" + block("x = 1", "python"), "new.py", "x = 1\n"),
        ("go", "File: new.py is as follows\n" + block("x = 1", "python"), "new.py", "x = 1\n"),
        ("go", "File: my notes.txt\n" + block("x", ""), "my notes.txt", "x\n"),
        ("copy calc.py, fixed", f"Here is fixed.py:\n{block(FIXED, 'python')}", "fixed.py", FIXED),
        (
            "go",
            "File: a.md\n" + block("Run:\n```\nmake\n```\nEnd.", "markdown"),
            "a.md",
            "Run:\n```\nmake\n```\nEnd.\n",
        ),
        ("How many lines has calc.py?", block("wc -l < calc.py > count"), "count", "6\n"),
        ("Why is it wrong? Can you fix it?", f"File: b.py\n{block('b = 1', 'python')}", "b.py", "b = 1\n"),
        ("How do I make a file? Do it.", block("echo x > made"), "made", "x\n"),
    ],
    ids=lambda text: text[:20],
)
def test_only_the_file_that_is_meant_is_written(infer, model, calc, workspace, task, reply, path, text):
    model.play(reply)
    infer("agent", task)
    assert contents(workspace) == {"calc.py": CALC, path: text}


def test_a_second_version_that_was_cut_off_is_not_saved(infer, model, calc):
    whole = f"File: calc.py\n{block(FIXED, 'python')}\nFile: b.py\n{block('b = 1', 'python')}\n"
    model.play(Reply(f"{whole}File: calc.py\n```python\n{FIXED}\ndef half(", finish="length"))
    infer("agent", "extend calc.py")
    assert "half" not in calc.read_text()


@pytest.mark.parametrize("path", ["my calc.py", "src/deep/calc.py"])
def test_a_named_file_is_changed_in_a_large_workspace_and_keeps_its_line_ends(infer, model, workspace, path):
    for number in range(2000):
        write(workspace / f"pile/{number}", "x")
    file = write(workspace / path, "\ufeff" + CALC.replace("\n", "\r\n"))
    model.play(block(FIXED, "python"))
    infer("agent", f"fix {path}")
    assert file.read_bytes().decode() == "\ufeff" + FIXED.replace("\n", "\r\n")


def test_a_secret_is_not_cut_in_half_when_the_task_is_repeated(infer, model):
    secret = "s3cr3t-0123456789-abcdefghijklmnop"
    model.play(block("true"))
    infer("agent", f"use {secret} {'x' * 379}", env={"MY_TOKEN": secret})
    assert secret[-15:] not in json.dumps(model.requests[-1].messages)


def test_a_file_with_blocks_is_shown_in_a_longer_fence(infer, model, workspace):
    write(workspace / "a.md", block("make"))
    infer("agent", "extend a.md")
    assert f"File: a.md\n````md\n{block('make')}\n````" in told(model, 0)
