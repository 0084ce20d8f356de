"""What the coding agent is told: instructions, its surroundings, and what the task mentions."""

import json

import pytest

from support.command import read_jsonl, write

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
COMMENTS = [{"author": {"login": "reporter"}, "body": f"remark {n}."} for n in range(12)]
ISSUE = {"title": "Tabs crash it", "state": "OPEN", "body": "See @secret.txt and #7." + "x" * 99_000}


def system_of(model):
    return model.requests[-1].messages[0]["content"]


def task_of(model):
    return model.requests[-1].messages[-1]["content"]


@pytest.fixture
def repository(workspace):
    write(workspace / ".git/HEAD", "ref: refs/heads/topic\n")
    return workspace


@pytest.fixture
def gh(infer, repository, tmp_path):
    def install(script):
        write(tmp_path / "bin/gh", f'#!/bin/sh\necho "$@" >> {tmp_path}/asked\n{script}\n').chmod(0o755)
        infer.env["PATH"] = f"{tmp_path}/bin:{infer.env['PATH']}"

    return install


def test_instructions_go_from_the_user_down_to_the_workspace(infer, model, home, repository):
    write(home / ".infer/AGENTS.md", "rule one")
    write(repository.parent / "AGENTS.md", "above the repository")
    write(repository / "AGENTS.md", "\ufeffrule two\r\n")
    write(repository / "sub/CLAUDE.md", "rule three")
    infer("agent", "go", cwd=repository / "sub")
    system = system_of(model)
    assert system.index("rule one") < system.index(">\nrule two\n<") < system.index("rule three")
    assert "above the repository" not in system
    infer("go")
    assert "rule" not in system_of(model)


@pytest.mark.parametrize(
    ("agents", "claude", "kept"),
    [
        ("Use tabs.", "Use tabs.", ["AGENTS.md"]),
        ("Use tabs.", "# Notes\n@AGENTS.md", ["AGENTS.md"]),
        ("See CLAUDE.md.", "Use tabs.", ["CLAUDE.md"]),
        ("Use tabs.", "@AGENTS.md\nRun make.", ["AGENTS.md", "CLAUDE.md"]),
        (b"\0\1", "Use tabs.", ["CLAUDE.md"]),
    ],
)
def test_both_files_count_only_if_both_say_something(infer, model, workspace, agents, claude, kept):
    write(workspace / "AGENTS.md", agents)
    write(workspace / "CLAUDE.md", claude)
    infer("agent", "go")
    assert [name for name in ("AGENTS.md", "CLAUDE.md") if f'from="{name}"' in system_of(model)] == kept


def test_instructions_are_bounded(infer, model, workspace):
    write(workspace / "AGENTS.md", "word " * 50_000)
    assert "cut short" in infer("agent", "go").stderr
    assert len(system_of(model)) < 35_000


def test_links_out_of_the_project_are_not_followed(infer, model, home, workspace):
    (workspace / "AGENTS.md").symlink_to(write(home / "diary", "dear diary"))
    assert "links out" in infer("agent", "follow @AGENTS.md").stderr
    assert b"dear diary" not in model.requests[0].raw


def test_a_resumed_conversation_keeps_its_snapshot_unless_it_moves(infer, model, repository, tmp_path):
    write(repository / "src/a.py", "")
    infer("agent", "--session-id", "s", "one")
    assert all(fact in system_of(model) for fact in (str(repository), "branch topic", "src/"))
    write(repository / "new.txt", "")
    write(repository / ".git/HEAD", "ref: refs/heads/other\n")
    infer("agent", "--session-id", "s", "two")
    first, second = model.requests
    assert second.messages[:2] == first.messages
    infer("agent", "--session-id", "s", "three", cwd=repository / "src")
    assert f"{repository}/src" in system_of(model)


def test_mentions_attach_files_folders_and_images(infer, model, workspace):
    for name, content in {"a.py": "alpha", "my notes.txt": "beta", "lib/b.py": "", "shot": PNG}.items():
        write(workspace / name, content)
    typed = 'compare @a.py, @"my notes.txt" (@lib) and @shot with @a.py.'
    infer("agent", typed)
    text, image = task_of(model)
    assert [text["text"].count(part) for part in ("alpha", "beta", "b.py", typed)] == [1, 1, 1, 1]
    assert image["type"] == "image_url"


def test_addresses_decorators_and_piped_text_are_left_alone(infer, model, workspace):
    write(workspace / "example.com", "private")
    typed = f"mail me@example.com about @property, @ and @{'x' * 300}"
    infer("agent", typed, stdin="read @example.com")
    assert task_of(model) == f"read @example.com\n\n{typed}"


def test_mentions_work_in_a_chat(infer, model, workspace):
    write(workspace / "a.py", "alpha")
    infer("repl", stdin="explain @a.py\n")
    assert "alpha" in task_of(model)


@pytest.mark.parametrize("typed", ["fix #38", "Fix Issue 38.", "fix issue #38 (#38)"])
def test_an_issue_is_attached_as_outside_text(infer, model, gh, workspace, tmp_path, typed):
    write(workspace / "secret.txt", "private")
    gh(f"cat {write(tmp_path / 'issue', json.dumps(ISSUE | {'comments': COMMENTS}))}")
    infer("agent", "-S", tmp_path / "log", typed)
    task = task_of(model)
    assert [part in task for part in ("Tabs crash it", "remark 11.", "remark 1.", "private")] == [1, 1, 0, 0]
    assert len(task) < 15_000
    assert (tmp_path / "asked").read_text() == "issue view 38 --json title,state,body,comments\n"
    assert read_jsonl(tmp_path / "log")[0]["outside"] == ["GitHub issue #38"]


def test_other_numbers_are_no_issues(infer, gh, tmp_path):
    gh("exit 1")
    infer("agent", "use #38a0ff or #000, &#38; page#38, tissue 4 and issue 2.5")
    assert not (tmp_path / "asked").exists()


@pytest.mark.parametrize(
    ("script", "notices"), [("echo no git remotes found >&2; exit 1", 0), ("echo HTTP 401 >&2; exit 1", 1), (":", 1)]
)
def test_the_task_goes_on_when_gh_fails(infer, model, gh, script, notices):
    gh(script)
    assert infer("agent", "fix #1 and #2").stderr.count("is not attached") == notices
    assert task_of(model) == "fix #1 and #2"
