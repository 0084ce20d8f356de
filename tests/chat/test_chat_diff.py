"""/diff, on real repositories."""

import os
import subprocess

import pytest

from infer.core.errors import InferError
from infer.host.git.changes import Changes
from infer.host.settings.load import load
from support.command import wait_until, write

LINES = "".join(f"line {number}\n" for number in range(30))
EDITED = LINES.replace("line 1\n", "first\n").replace("line 28\n", "second\n")


@pytest.fixture
def git(infer):
    root = infer.workspace

    def run(*words):
        return subprocess.run(
            ["git", *words], cwd=root, env=infer.env, capture_output=True, check=False
        ).stdout.decode()

    def commit(files):
        for name, content in files.items():
            write(root / name, content)
        run("add", "-A")
        run("commit", "-m", "Start")

    write(infer.home / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
    run("init", "-b", "main")
    run.commit = commit
    return run


@pytest.fixture
def changes(infer, git):
    return Changes(load(infer.workspace, infer.env, {}))


def script(path, text):
    write(path, f"#!/bin/sh\n{text}\n").chmod(0o755)


async def commit_in_panel(screen, message):
    await screen.enter("/diff")
    await screen.until("+new")
    await screen.press("c")
    await screen.until("Commit: 1")
    await screen.press(*message, "enter")


async def test_outside_a_repository_one_line_says_so(chat):
    async with chat() as screen:
        await screen.enter("/diff")
        await screen.until("not in a git repository")
        assert screen.app.screen is screen.main


@pytest.mark.parametrize("width", [80, 50])
async def test_a_hunk_is_staged_and_committed(chat, git, workspace, width):
    git.commit({"a.txt": LINES})
    write(workspace / "a.txt", EDITED)
    async with chat(size=(width, 24)) as screen:
        await screen.enter("/diff")
        await screen.until("+first")
        await screen.press("s", "p", "]", "a")
        await screen.until("Staged (1)")
        await screen.press("c")
        await screen.until("Commit: 1 staged")
        await screen.press(*"Fix", "enter")
        await screen.until("Committed")
    assert git("show", "HEAD:a.txt") == LINES.replace("line 28\n", "second\n")


async def test_discarding_asks_and_keeps_a_copy(chat, git, workspace, home):
    git.commit({"a.txt": LINES})
    write(workspace / "a.txt", EDITED)
    async with chat() as screen:
        await screen.enter("/diff")
        await screen.until("+first")
        await screen.press("d", "enter", "d")
        await screen.until("y/N")
        assert (workspace / "a.txt").read_text() == EDITED
        await screen.press("y")
        await screen.until("No changes.")
        assert "~/.infer/discarded/" in screen.text
    assert [copy.read_text() for copy in home.glob(".infer/discarded/*/a.txt")] == [EDITED]


async def test_a_failing_hook_is_shown_and_the_message_outlasts_the_panel(chat, git, workspace):
    write(workspace / "a.txt", "new\n")
    git("add", "a.txt")
    script(workspace / ".git/hooks/pre-commit", "echo '[red]lint failed'; exit 1")
    async with chat() as screen:
        await commit_in_panel(screen, "Mine")
        await screen.until("[red]lint failed")
        await screen.press("escape", "c")
        await screen.until("Commit: 1")
        assert "Mine" in screen.text


async def test_escape_stops_a_hook_that_hangs(chat, git, workspace):
    write(workspace / "a.txt", "new\n")
    git("add", "a.txt")
    script(workspace / ".git/hooks/pre-commit", "touch .git/began; sleep 60")
    async with chat() as screen:
        await commit_in_panel(screen, "m")
        await screen.until((workspace / ".git/began").exists)
        await screen.press("escape")
        await screen.until("Not committed")
    assert git("log") == ""


@pytest.mark.parametrize("name", ["a b.txt", "*.txt", ":x", "-", "--help", "new\nline", os.fsdecode(b"caf\xe9")])
def test_any_name_means_that_file_alone_even_before_the_first_commit(changes, git, workspace, name):
    write(workspace / name, LINES)
    write(workspace / "z.txt", "other\n")
    new = changes.listed()[0]
    assert b"+line 3" in changes.diff(new).hunks[0]
    changes.stage(new)
    write(workspace / name, EDITED)
    edited = changes.listed()[1]
    changes.stage(edited, changes.diff(edited).hunks[0])
    assert changes.discard(edited).read_text() == EDITED
    assert (workspace / name).read_text() == LINES.replace("line 1\n", "first\n")
    changes.unstage_all()
    assert [change.area for change in changes.listed()] == ["Untracked"] * 2


def test_crlf_hunks_go_both_ways_from_a_subfolder(infer, git, workspace):
    git.commit({"a.txt": LINES.replace("\n", "\r\n"), "sub/b": ""})
    file = write(workspace / "a.txt", EDITED.replace("\n", "\r\n"))
    changes = Changes(load(workspace / "sub", infer.env, {}))
    [change] = changes.listed()
    first, second = changes.diff(change).hunks
    changes.stage(change, first)
    changes.unstage(changes.listed()[0], first)
    changes.discard(change, second)
    assert file.read_bytes() == LINES.replace("line 1\n", "first\n").replace("\n", "\r\n").encode()
    assert changes.listed() == [change]


def test_what_has_no_lines_gets_a_remark(changes, git, workspace):
    git.commit({"old": LINES})
    git("mv", "old", "new")
    for name, content in {"binary": b"\0\1", "empty": "", "huge": "x\n" * 2_000_000}.items():
        write(workspace / name, content)
    remarks = [changes.diff(change).remark for change in changes.listed()]
    assert all(
        word in remark for word, remark in zip(["Renamed", "binary", "empty", "too large"], remarks, strict=True)
    )
    changes.unstage(changes.listed()[0])
    assert git("diff", "--cached") == ""


def test_a_conflict_is_staged_only_once_resolved(changes, git, workspace):
    git.commit({"a": "base\n"})
    git("switch", "-c", "other")
    git.commit({"a": "theirs\n"})
    git("switch", "main")
    git.commit({"a": "ours\n"})
    git("merge", "other")
    [conflict] = changes.listed()
    assert b"+theirs" in changes.diff(conflict).hunks[0]
    with pytest.raises(InferError, match="conflict markers"):
        changes.stage_all()
    write(workspace / "a", "both\n")
    changes.stage(conflict)
    changes.unstage_all()
    assert (workspace / ".git/MERGE_HEAD").exists()


def test_discarding_a_deletion_spares_what_took_its_place(changes, git, workspace):
    git.commit({"a": "file\n"})
    (workspace / "a").unlink()
    write(workspace / "a/work", "mine\n")
    with pytest.raises(InferError, match="would remove"):
        changes.discard(changes.listed()[0])


async def test_a_pipe_in_place_of_a_file_hangs_nothing(chat, git, workspace):
    git.commit({"a": "file\n", "b": ""})
    (workspace / "a").unlink()
    os.mkfifo(workspace / "a")
    write(workspace / "b", "next\n")
    async with chat() as screen:
        await screen.enter("/diff")
        await screen.press(*"dyvj")
        await screen.until("+next")
    assert (workspace / "a").is_fifo()


def test_viewing_runs_nothing_that_the_repository_names(changes, git, workspace, home):
    git.commit({"a": LINES, "b": LINES, ".gitattributes": "* diff=x filter=x\n"})
    script(spy := home / "spy", f"touch {home}/ran")
    script(workspace / ".git/hooks/post-index-change", spy)
    for key in ("core.fsmonitor", "diff.external", "diff.x.textconv", "filter.x.clean"):
        git("config", key, spy)
    git("config", "filter.x.required", "true")
    write(workspace / "a", EDITED)
    write(workspace / "b", LINES)
    write(workspace / "c", "new\n")
    assert [len(changes.diff(change).hunks) for change in changes.listed()] == [2, 1]
    assert not (home / "ran").exists()


def test_the_editor_takes_the_terminal_and_gives_it_back(tmux, infer, git, workspace):
    write(workspace / "a b.txt", "before\n")
    infer.env["EDITOR"] = "sed -i s/before/after/"
    tmux.start("chat")
    tmux.until("scripted")
    tmux.keys("/diff", "Enter")
    tmux.until("+before")
    tmux.keys("v")
    tmux.until("+after")
    tmux.keys("a")
    assert wait_until(lambda: "A " in git("--no-optional-locks", "status", "--short"))


async def test_a_key_stays_on_the_line_of_its_meaning(chat, git, workspace):
    write(workspace / "a", "new\n")
    async with chat() as screen:
        await screen.enter("/diff")
        await screen.until("+new")
        assert "\n s split  v edit  esc close" in screen.text
