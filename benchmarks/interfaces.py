"""The ways in. Each can `begin` a conversation, and `enter` a line and return what the user gets for it.

The command is timed from its start to its exit. The others are running already, as they are when people use them.
"""

import json
import os
import re
import shlex
import signal
import subprocess
import time
from contextlib import closing, contextmanager

import pexpect

import infer
from support.command import EXECUTABLE
from support.telegram import FakeTelegram

PATIENCE = 30  # seconds


class Command:
    def __init__(self, scene):
        self._scene = scene

    def begin(self, conversation):
        self._flags = ["--session-id", conversation] if conversation else []

    def enter(self, line, awaited):
        words, _, file = line.partition(" < ")
        piped = (self._scene.workspace / file).read_bytes() if file else None
        done = self._scene.infer(*self._flags, *shlex.split(words), stdin=piped)
        return done.stdout + done.stderr


class Api:
    """An agent is opened and closed for each line, in this process."""

    def __init__(self, scene):
        self._scene = scene

    def begin(self, conversation):
        log = self._scene.home / f".infer/conversations/{conversation}.jsonl"
        self._settings = {"session": str(log)} if conversation else {}

    def enter(self, line, awaited):
        prompt, _, image = line.partition(" < ")
        place = self._scene.workspace
        with infer.Agent(workspace=place, env=self._scene.infer.env, settings=self._settings) as agent:
            return agent.run(prompt, images=[place / image] if image else [])


class Chat:
    """The full screen, on a pty."""

    def __init__(self, scene):
        self._terminal = scene.enter_context(on_terminal(scene, f"{EXECUTABLE} chat --mode auto"))
        self._terminal.expect_exact("auto")

    def begin(self, conversation):
        title = os.urandom(4).hex()  # what an earlier round left on the screen may be drawn again
        line, awaited = (
            (f"/resume {conversation}", f"{conversation}:") if conversation else (f"/new {title}", f": {title}")
        )
        assert awaited in self.enter(line, awaited), f"{line} had no effect"
        self._terminal.expect([pexpect.TIMEOUT], timeout=0.05)  # the rest of the frame
        self._terminal.expect("(?s).*")

    def enter(self, line, awaited):
        self._terminal.send(f"\x1b[200~{line} \x1b[201~\r")  # the space closes the menu of completions
        timed_out = self._terminal.expect_exact([awaited, pexpect.TIMEOUT])
        return re.sub(r"\x1b\[[\d;?]*[a-zA-Z]|─", "", self._terminal.before) if timed_out else awaited


class Channel:
    """A daemon, on a fake Telegram."""

    def __init__(self, scene):
        self._scene, self._telegram = scene, scene.enter_context(FakeTelegram())
        options = {"workspaces": str(scene.workspace.parents[1]), "require_approval": False}
        scene.infer.configure(self._telegram.settings() | options, "channels.yaml")
        scene.start_daemon()

    def begin(self, conversation):
        line, awaited = (f"/conversations {conversation}", "Now in") if conversation else ("/new", "Began")
        assert awaited in self.enter(line, awaited), f"{line} had no effect"

    def enter(self, line, awaited):
        text, _, file = line.partition(" < ")
        earlier, deadline = len(self._telegram.texts()), time.monotonic() + PATIENCE
        if file:
            kind = "photo" if file.endswith(".png") else "document"
            self._telegram.send_file(kind, (self._scene.workspace / file).read_bytes(), file, text)
        else:
            self._telegram.say(text)
        while awaited not in (got := "".join(self._telegram.texts()[earlier:])) and time.monotonic() < deadline:
            time.sleep(0.002)
        return got


class Editor:
    """`infer acp`."""

    def __init__(self, scene):
        self._process = scene.enter_context(scene.infer.start("acp", "--mode", "auto", stdin=subprocess.PIPE))
        scene.callback(self._process.terminate)
        self._place = {"cwd": str(scene.workspace), "mcpServers": []}
        self._ask("initialize", protocolVersion=1)

    def begin(self, conversation):
        if conversation:
            self._ask("session/load", sessionId=conversation, **self._place)
        self._session = conversation or self._ask("session/new", **self._place)[-1]["result"]["sessionId"]

    def enter(self, line, awaited):
        *notices, _ = self._ask("session/prompt", sessionId=self._session, prompt=[{"type": "text", "text": line}])
        updates = (notice["params"]["update"] for notice in notices)
        return "".join(each["content"]["text"] for each in updates if each["sessionUpdate"] == "agent_message_chunk")

    def _ask(self, method, **params):
        """All that comes, up to the response."""
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        self._process.stdin.flush()
        messages = [json.loads(self._process.stdout.readline())]
        while "id" not in messages[-1]:
            messages.append(json.loads(self._process.stdout.readline()))
        assert "result" in messages[-1], messages[-1]
        return messages


@contextmanager
def on_terminal(scene, command):
    env = scene.infer.environment({"TERM": "xterm-256color"})
    options = {"dimensions": (40, 120), "echo": False, "encoding": "utf-8", "timeout": PATIENCE, "maxread": 1 << 16}
    terminal = pexpect.spawn(command, env=env, cwd=scene.workspace, **options)
    terminal.delaybeforesend = terminal.delayafterread = None
    with closing(terminal):
        try:
            yield terminal
        finally:
            terminal.kill(signal.SIGKILL)
            terminal.wait()


INTERFACES = {"command": Command, "api": Api, "chat": Chat, "channel": Channel, "editor": Editor}
