"""`infer agent --worktree`, with real git."""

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


@pytest.mark.parametrize(("name", "reason"), [("../up", "not a valid branch name"), ("taken", "already exists")])
def test_a_bad_name_is_explained(infer, git, name, reason):
    git("branch", "infer/taken")
    assert reason in infer("agent", "--worktree", name, "do it", status=1).stderr
    assert "infer/taken" in git("branch")


def test_it_needs_a_repository(infer):
    assert "needs a git repository" in infer("agent", "--worktree", "do it", status=2).stderr
