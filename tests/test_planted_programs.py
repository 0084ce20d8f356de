"""A command cannot leave anything behind that infer then runs outside the sandbox."""

import sys
from contextlib import suppress

import pytest

from infer.core.errors import InferError, ToolError
from infer.host import github
from infer.host.changes import Changes
from infer.host.sandbox.boundary import Boundary
from infer.host.settings.load import load
from support.command import write
from support.shell import PATH, repository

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
