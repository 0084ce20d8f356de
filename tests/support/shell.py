"""The `bash` tool in a conversation of its own, with real settings and a real sandbox. PYTEST_DONT_REWRITE"""

import functools
import os
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from infer.core.context import Context, User
from infer.host.sandbox.backend import find_backend
from infer.host.settings.load import load
from infer.kits.shell import bash
from support.command import need

PATH = "/usr/local/bin:/usr/bin:/bin"


class Conversation:
    def __init__(self, home, workspace, settings, env):
        self.shown = []
        self.ctx = Context(
            conversation="test",
            settings=load(workspace, {"HOME": str(home), "PATH": PATH} | env, settings),
            user=User("", "", {}),
            prompts=None,
            log=None,
            front=SimpleNamespace(show=self.shown.append),
        )
        self.ctx.model = SimpleNamespace(close=lambda: None)

    def __call__(self, command, **arguments):
        return bash.run(self.ctx, {"command": command} | arguments)

    def ok(self, command, **arguments):
        result = self(command, **arguments)
        assert not result.error, result.text
        return result.text


@functools.cache
def works(name):
    with tempfile.TemporaryDirectory() as folder:
        return find_backend(load(Path(folder), {"HOME": folder, "PATH": PATH}, {"sandbox.backend": name}))


@pytest.fixture(params=["bubblewrap", "landlock"])
def backend(request):
    need(works(request.param), f"{request.param} does not start here")
    return request.param


@pytest.fixture
def converse(home, workspace, backend):
    opened = []

    def start(settings=None, env=None, folder=workspace):
        opened.append(Conversation(home, folder, {"sandbox.backend": backend} | (settings or {}), env or {}))
        return opened[-1]

    yield start
    for conversation in opened:
        conversation.ctx.close()


@pytest.fixture
def sh(converse):
    return converse()


def git(folder, *arguments):
    env = {"PATH": PATH, "GIT_CONFIG_GLOBAL": os.devnull}
    command = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True, text=True).stdout


def repository(folder):
    folder.mkdir(exist_ok=True)
    git(folder, "init")
    git(folder, "config", "user.name", "Test")
    git(folder, "config", "user.email", "test@example.com")
    git(folder, "commit", "--allow-empty", "-m", "First")
    return folder


def nap():
    """A `sleep` command that no other process has."""
    return f"sleep 300.{int.from_bytes(os.urandom(4))}"


def is_running(command):
    return subprocess.run(["pgrep", "-fx", command], capture_output=True).returncode == 0
