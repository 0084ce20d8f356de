"""The full-screen chat, under Textual's pilot and in real tmux."""

import shlex
import shutil
import subprocess
import time
from contextlib import asynccontextmanager

import pytest

from infer.app.agent import Agent
from infer.app.chat import Chat
from infer.app.profiles import CHAT
from infer.fronts.chat.app import ChatApp
from infer.host.settings.load import load
from support.command import EXECUTABLE, need, wait_until


class Piloted:
    def __init__(self, pilot):
        self.pilot, self.app, self.main = pilot, pilot.app, pilot.app.main
        self.press = pilot.press

    @property
    def text(self):
        """What the screen shows."""
        return "\n".join(line.text.rstrip() for line in self.app.screen._compositor.render_strips())

    async def until(self, condition):
        """Waits for text on the screen, or for a function to return something."""
        deadline = time.monotonic() + 20
        while not (condition in self.text if isinstance(condition, str) else condition()):
            assert self.app.is_running, "the chat has ended"
            assert time.monotonic() < deadline, f"waited in vain for {condition!r}:\n{self.text}"
            await self.pilot.pause(0.01)

    async def idle(self):
        await self.until(lambda: not self.main.is_busy)

    async def enter(self, line):
        self.main.composer.text = line
        await self.press("enter")


@pytest.fixture
def chat(infer):
    """`async with chat() as screen:`. The keywords are settings."""

    @asynccontextmanager
    async def open_chat(size=(80, 24), resume="", **overrides):
        settings = load(infer.workspace, infer.env, {"conversation.title_generation.enabled": False} | overrides)
        app = ChatApp(settings, lambda front: Chat(Agent(settings, CHAT, front, resume=resume)))
        async with app.run_test(size=size) as pilot:
            screen = Piloted(pilot)
            await screen.idle()
            yield screen

    return open_chat


class Tmux:
    """A server of its own, on a private socket."""

    def __init__(self, infer, socket):
        self.infer, self.socket = infer, socket

    def __call__(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *map(str, words)]
        return subprocess.run(command, env=self.infer.env, capture_output=True, text=True, check=False).stdout

    def start(self, *arguments, size=(80, 24), then="sleep 600"):
        """Runs infer, and `then` in the same pane."""
        line = f"{shlex.join([EXECUTABLE, *map(str, arguments)])}; {then}"
        self("new-session", "-d", "-x", size[0], "-y", size[1], "-c", self.infer.workspace, "bash", "-c", line)

    def keys(self, *keys):
        self("send-keys", *keys)

    @property
    def text(self):
        return self("capture-pane", "-p")

    def until(self, text):
        try:
            wait_until(lambda: text in self.text)
        except AssertionError:
            pytest.fail(f"waited in vain for {text!r}:\n{self.text}")


@pytest.fixture
def tmux(infer, tmp_path_factory):
    need(shutil.which("tmux"), "tmux is not installed")
    server = Tmux(infer, str(tmp_path_factory.mktemp("tmux") / "s"))
    yield server
    server("kill-server")


@pytest.fixture
def providers_on_loopback(monkeypatch, model):
    """In this process, LM Studio and Groq are the scripted model, and every other provider is a 404 there."""
    from infer.models.providers import PROVIDERS

    for vendor, provider in PROVIDERS.items():
        url = model.url if vendor in ("lmstudio", "groq") else f"{model.url}/absent"
        if provider.url and "{" not in provider.url:
            monkeypatch.setitem(PROVIDERS, vendor, provider._replace(url=url))
