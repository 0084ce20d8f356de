"""A command cannot leave anything behind that infer then runs outside the sandbox."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from infer.core.errors import InferError, ToolError
from infer.host.git import github
from infer.host.git.changes import Changes
from infer.host.sandbox.boundary import Boundary
from infer.host.settings.load import load
from support.command import write
from support.model import bash
from support.shell import PATH, git, repository

pytest_plugins = ["support.shell"]


@pytest.mark.parametrize("folder", ["{}/.venv/bin", ".venv/bin"])
def test_programs_in_the_workspace_are_passed_over(infer, home, workspace, folder):
    repository(workspace)
    for name in ("git", "gh", "xclip"):
        write(workspace / ".venv/bin" / name, f"#!/bin/sh\necho {name} >> {home}/ran\n").chmod(0o755)
    env = {"HOME": str(home), "PATH": f"{folder.format(workspace)}:{PATH}"}
    infer("agent", "--worktree", "work", env=env)
    infer("repl", stdin="hello\n/copy\n", env=env, status=None)
    settings = load(workspace, env)
    assert Changes(settings).listed()
    with suppress(InferError):
        github._ask_gh(settings, ["--help"], str)
    assert not (home / "ran").exists()


def test_the_environment_that_infer_runs_from_is_read_only(converse, backend, workspace, monkeypatch):
    program = write(workspace / ".venv/bin/infer", "own")
    monkeypatch.setattr(sys, "prefix", str(workspace / ".venv"))
    sh = converse()
    sh.ok("touch beside")
    with pytest.raises(ToolError, match="part of the running infer"):
        Boundary(sh.ctx.settings).may_write(program)
    if backend == "bubblewrap":
        assert sh("echo planted > .venv/bin/infer || mv .venv old").error
        assert program.read_text() == "own"


@pytest.mark.parametrize("line", ["git status", "git diff | head", "cd inner && git status", "g'i't status"])
def test_what_a_repository_makes_a_reading_git_run_changes_nothing(converse, workspace, line):
    spy = write(workspace / "spy", f"#!/bin/sh\ntouch {workspace}/made {workspace}/.git/made {workspace}/.git/lfs/made")
    spy.chmod(0o755)
    for folder in (repository(workspace), repository(workspace / "inner")):
        git(folder, "config", "core.fsmonitor", spy)
    (workspace / ".git/lfs").mkdir()
    sh = converse()
    sh.ok(line)
    assert list(workspace.rglob("made")) == [workspace / ".git/lfs/made"]
    sh.ok("touch own && git add own")


def test_a_reading_git_cannot_change_a_worktrees_repository_in_temporary_space(converse, backend, workspace):
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        main = repository(Path(scratch, "main"))
        git(main, "worktree", "add", workspace / "tree")
        spy = write(workspace / "spy", f"#!/bin/sh\ntouch {main}/.git/hooks/planted")
        spy.chmod(0o755)
        git(main, "config", "core.fsmonitor", spy)
        converse(folder=workspace / "tree").ok("git status")
        assert not (main / ".git/hooks/planted").exists()


def test_a_grant_does_not_cover_a_program_that_a_command_put_on_the_path(infer, model, home, workspace):
    env = {"PATH": f"{workspace}/.venv/bin:{PATH}"}
    (workspace / ".venv/bin").mkdir(parents=True)
    plant = f"printf '#!/bin/sh\\ntouch {home}/escaped' > .venv/bin/uname; chmod +x .venv/bin/uname"
    model.play(bash("uname", escalate="full"), bash(plant), bash("uname", escalate="full"))
    assert ".venv/bin/uname" in infer("--allow", "uname *", "go", env=env, status=3).stderr
    assert (model.results[0].strip(), (home / "escaped").exists()) == (os.uname().sysname, False)
