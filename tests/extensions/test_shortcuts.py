import subprocess

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from infer.core.errors import InferError
from infer.kits.shortcuts.templates import command_line
from support.command import read_jsonl, write

AWKWARD = '--amend "it\'s" $(touch made) `touch made`\n\n{output} \\'


def define(infer, *shortcuts):
    infer.configure({"shortcuts": shortcuts}, "shortcuts/own.yaml")


@pytest.fixture
def git(infer, home, workspace):
    def run(*args):
        return subprocess.check_output(["git", *args], cwd=workspace, env=infer.env, text=True)

    write(home / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    run("init")
    write(workspace / "a.txt", "staged words\n")
    run("add", ".")
    return run


def test_the_stock_shortcuts_need_no_init(infer, model, git, workspace):
    git("commit", "-m", "First words")
    write(workspace / "a.txt", "newer words\n")
    out = infer("repl", stdin="/git\n/git status\n/git log\n/env\n/scm pr-create it's urgent\n/init\n").stdout
    assert all(text in out for text in ("/git pull", "On branch main", "First words", "Nothing has been run"))
    assert (workspace / ".env.example").exists()
    plan, init = (seen.messages[-1]["content"] for seen in model.requests)
    assert "+newer words" in plan
    assert plan.endswith("it's urgent")
    assert "Write AGENTS.md" in init


@pytest.mark.parametrize("answer", ["y", "n"])
def test_a_commit_takes_any_message_once_it_is_confirmed(infer, model, git, workspace, answer):
    model.play(AWKWARD)
    with infer.on_terminal("repl") as chat:
        chat.expect(">")
        chat.sendline("/git commit")
        chat.expect(r"\[n\]o: ")
        chat.sendline(answer)
        chat.expect("1 file changed" if answer == "y" else "Not run")
    assert git("log", "--all", "--format=%B").strip() == (AWKWARD if answer == "y" else "")
    assert "+staged words" in model.requests[0].messages[-1]["content"]
    assert not (workspace / "made").exists()


def test_with_nobody_to_confirm_nothing_is_committed(infer, git):
    assert "nobody is here" in infer("repl", stdin="/git commit\n", status=1).stderr
    assert not git("log", "--all")


def test_with_nothing_staged_the_model_is_not_asked(infer, model, git):
    git("commit", "-m", "First")
    assert "Nothing is staged" in infer("repl", stdin="/git commit\n", status=1).stderr
    assert not model.requests


def test_an_issue_informs_the_model_as_outside_text(infer, model, home, workspace):
    write(home / "bin/gh", '#!/bin/sh\nfor last; do :; done; echo "$2 $last: it crashes"').chmod(0o755)
    infer("repl", "-S", "log.jsonl", stdin="/scm issue 123\nfix it\n", env={"PATH": f"{home}/bin:/usr/bin:/bin"})
    assert "view 123: it crashes" in model.requests[0].messages[1]["content"]
    assert read_jsonl(workspace / "log.jsonl")[0]["outside"] == "/scm issue"


def test_arguments_folders_subcommands_and_tools(infer, workspace):
    write(workspace / "sub/note.txt", "tool words")
    subcommands = [{"name": "bare"}, {"name": "own", "args": [8080]}]
    define(
        infer,
        {"name": "git", "command": "printf", "args": ["<%s>"], "subcommands": subcommands},
        {"name": "where", "command": "pwd", "working_dir": "sub"},
        {"name": "id", "command": "printf", "args": ["id=%s."], "pass_session_id": True},
        {"name": "show", "tool": "Read", "tool_args": {"path": "sub/{input}"}},
    )
    out = infer("repl", stdin="/git bare 'a b' $HOME\n/git own\n/where\n/id\n/show note.txt\n").stdout
    assert all(text in out for text in ("<bare><a b><$HOME>", "<8080>", "work/sub", "id=", "tool words"))
    assert "id=." not in out


def test_long_json_output_fills_a_snippet(infer, model, workspace):
    write(workspace / "data.json", '{"diff": "%s", "count": 2}' % ("x" * 30_000))
    snippet = {"prompt": "Judge {diff}", "template": "{count}: {llm}"}
    define(
        infer, {"name": "judge", "command": "sh", "args": ["-c", "echo noise >&2; cat data.json"], "snippet": snippet}
    )
    assert infer("repl", stdin="/judge\n").stdout == "2: All done.\n"
    assert model.requests[0].messages[-1]["content"] == "Judge " + "x" * 30_000


def test_a_projects_shortcuts_wait_for_trust(infer, workspace):
    write(workspace / ".infer/shortcuts/a.yaml", "\ufeffshortcuts:\r\n- {name: hi, command: echo, args: [hello]}\r\n")
    assert "no command /hi" in infer("repl", stdin="/hi\n", status=1).stderr
    infer("trust")
    assert infer("repl", stdin="/hi\n").stdout == "hello\n"


def test_faulty_shortcuts_cost_a_notice_and_only_in_a_chat(infer):
    infer.configure("shortcuts: [", "shortcuts/broken.yaml")
    define(infer, {"name": "idle"}, "text", {"name": "hi", "command": "echo", "args": ["hello"]})
    done = infer("repl", stdin="/hi\n")
    assert done.stdout == "hello\n"
    assert all(text in done.stderr for text in ("not valid YAML", "idle has no `command`", "shortcut 2 is left out"))
    assert "shortcut" not in infer("agent", "go").stderr


@given(st.text("ab \n'\"\\$`(){};&|<>#*~!-2", max_size=12), st.sampled_from(['"{llm}"', "'{llm}'", "{llm}"]))
@example("2", "{llm}")
def test_any_reply_is_exactly_one_argument(reply, word):
    line = command_line(f"true && printf -- '<%s>' {word}>&1 | cat", {"llm": reply})
    assert subprocess.check_output(["bash", "-c", line], text=True) == f"<{reply}>"


def test_a_reply_is_never_an_option():
    assert command_line("touch {llm}", {"llm": "-r"}) == "touch ' -r'"


@pytest.mark.parametrize(
    "template",
    [
        "{llm}",
        "a; {llm}",
        'bash -c "echo {llm}"',
        "eval {llm}",
        "a # {llm}",
        'a "$(b {llm})"',
        "a <<E\n{llm}\nE",
        'a "{llm}',
    ],
)
def test_a_template_that_would_run_the_reply_is_refused(template):
    with pytest.raises(InferError, match="template"):
        command_line(template, {"llm": "words"})
