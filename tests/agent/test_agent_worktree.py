"""`infer agent --worktree`, with real git."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support.command import write
from support.model import bash


@pytest.fixture
def git(infer, workspace):
    def run(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=workspace, env=infer.env, text=True).strip()

    write(workspace / "sub/a.txt", "old\n")
    run("init", "-q", "-b", "main")
    run("config", "user.name", "Test")
    run("config", "user.email", "test@example.com")
    run("add", "-A")
    run("commit", "-qm", "Start")
    return run


def test_commits_land_on_a_branch_of_their_own(infer, model, git, workspace):
    model.play(bash("echo new > a.txt && git commit -qam Change"))
    done = infer("agent", "--worktree", "fix", "change it", cwd=workspace / "sub")
    assert "branch infer/fix" in done.stderr
    assert (git("show", "infer/fix:sub/a.txt"), git("show", "main:sub/a.txt")) == ("new", "old")
    assert git("status", "--porcelain") == ""
    assert model.requests[0].messages[-1]["content"] == "change it"


def test_uncommitted_work_is_kept_and_found_again_by_name(infer, model, git):
    model.play(bash("echo draft > b.txt; pwd"))
    infer("agent", "--worktree", "fix", "begin it")
    folder = Path(model.results[0])
    model.play(bash("cat b.txt"))
    assert str(folder) in infer("agent", "go on", "--worktree", "fix").stderr
    assert model.results == ["draft"]


def test_an_untouched_worktree_is_removed(infer, git, workspace):
    assert "removed" in infer("agent", "--worktree", "-S", "log.jsonl", "just look").stderr
    assert (git("branch"), len(git("worktree", "list").splitlines())) == ("* main", 1)
    assert (workspace / "log.jsonl").exists()


def test_trusted_settings_carry_over(infer, model, git, workspace):
    write(workspace / ".infer/config.yaml", "agent:\n  max_turns: 1\n")
    infer("trust")
    model.play(bash("true"))
    assert "limit of 1" in infer("agent", "--worktree", "do it", status=1).stderr


def test_a_bad_name_is_explained(infer, git):
    assert "not a valid branch name" in infer("agent", "--worktree", "../up", "do it", status=1).stderr


def test_a_deleted_folder_is_checked_out_again_from_its_branch(infer, model, git):
    model.play(bash("echo new > sub/a.txt && git commit -qam Change; pwd"))
    infer("agent", "--worktree", "fix", "begin it")
    shutil.rmtree(model.results[0])
    model.play(bash("cat sub/a.txt"))
    infer("agent", "--worktree", "fix", "go on")
    assert (model.results, git("show", "infer/fix:sub/a.txt")) == (["new"], "new")


def test_its_conversation_does_not_go_on_in_the_users_checkout(infer, model, git):
    model.play(bash("echo draft > b.txt"))
    infer("agent", "--worktree", "fix", "--session-id", "s1", "begin it")
    model.play(bash("cat b.txt"))
    assert "--worktree fix --session-id s1" in infer("agent", "--session-id", "s1", "go on", status=2).stderr
    assert not model.requests
    infer("agent", "--worktree", "fix", "--session-id", "s1", "go on")
    assert model.results[-1] == "draft"


def test_trust_granted_on_the_spot_holds_in_the_worktree(infer, model, git, workspace):
    write(workspace / ".infer/config.yaml", "sandbox:\n  pass_env: [A_TOKEN]\n")
    model.play(bash('test -n "$A_TOKEN" && echo passed; pwd'))
    terminal = infer.on_terminal("agent", "--worktree", "fix", "do it", env={"A_TOKEN": "abcdefgh12345678"})
    terminal.expect(r"\[n\]o")
    terminal.sendline("y")
    terminal.read()
    assert model.results[0].startswith("passed\n")
    assert model.results[0].endswith("/fix")


@pytest.mark.parametrize(("flags", "folder"), [(["--worktree", "fix"], "."), ([], "sub")])
def test_undo_takes_the_repositorys_latest_turn(infer, model, git, workspace, flags, folder):
    model.play(bash("echo 1 > first.txt"), "ok", bash("echo 2 > second.txt"))
    infer("agent", "the first")
    infer("agent", *flags, "the second", cwd=workspace / folder)
    assert "the second" in infer("undo", "list").stdout
    assert infer("undo").stdout.endswith(":\nRemoved second.txt\n")
    assert "second.txt" in infer("undo", "redo").stdout
    infer("undo")
    assert infer("undo").stdout == "Removed first.txt\n"


def test_undo_leaves_the_users_other_worktrees_alone(infer, model, git, tmp_path):
    git("worktree", "add", "-q", str(tmp_path / "other"))
    model.play(bash("echo 1 > new.txt"))
    infer("agent", "do it", cwd=tmp_path / "other")
    assert "nothing to undo" in infer("undo", status=1).stderr


def test_logs_kept_in_the_repository_are_not_committed(infer, model, git):
    infer.configure({"storage": {"jsonl": {"path": "logs"}}})
    model.play(bash("git add -A"))
    infer("agent", "do it")
    assert git("status", "--porcelain") == ""


def test_it_needs_a_repository(infer):
    assert "needs a git repository" in infer("agent", "--worktree", "do it", status=2).stderr
