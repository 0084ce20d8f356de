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
from contextlib import ExitStack, closing, contextmanager, suppress
from urllib.parse import urlsplit

import pexpect
from websockets.sync.client import connect

import infer
from support.command import EXECUTABLE
from support.telegram import FakeTelegram
from support.whatsapp import FakeWhatsApp

PATIENCE = 30  # seconds
SENT_AS = {"png": "photo", "ogg": "voice", "mp4": "video", "txt": "document"}


class Interface(ExitStack):
    def __init__(self, scene):
        super().__init__()
        self._scene = scene

    def open(self):
        """Starts what runs between lines."""


class Command(Interface):
    def begin(self, conversation):
        self._flags = ["--session-id", conversation] if conversation else []

    def enter(self, line, awaited):
        words, _, file = line.partition(" < ")
        piped = (self._scene.workspace / file).read_bytes() if file else None
        done = self._scene.infer(*self._flags, *shlex.split(words), stdin=piped)
        return done.stdout + done.stderr


class Api(Interface):
    """An agent is opened and closed for each line, in this process."""

    def begin(self, conversation):
        log = self._scene.home / f".infer/conversations/{conversation}.jsonl"
        self._settings = {"session": str(log)} if conversation else {}

    def enter(self, line, awaited):
        prompt, _, image = line.partition(" < ")
        place = self._scene.workspace
        with infer.Agent(workspace=place, env=self._scene.infer.env, settings=self._settings) as agent:
            return agent.run(prompt, images=[place / image] if image else [])


class Chat(Interface):
    """The full screen, on a pty."""

    def open(self):
        self._terminal = self.enter_context(on_terminal(self._scene, f"{EXECUTABLE} chat --mode auto"))
        self._terminal.expect_exact("auto")

    def begin(self, conversation):
        title = os.urandom(4).hex()  # what an earlier round left on the screen may be drawn again
        line, awaited = (
            (f"/resume {conversation}", f"{conversation}:") if conversation else (f"/new {title}", f": {title}")
        )
        assert awaited in self.enter(line, awaited), f"{line} had no effect"
        self._skip_frame()

    def enter(self, line, awaited):
        self._terminal.send(_pasted(line))
        timed_out = self._terminal.expect_exact([awaited, pexpect.TIMEOUT])
        return re.sub(r"\x1b\[[\d;?]*[a-zA-Z]|─", "", self._terminal.before) if timed_out else awaited

    def _skip_frame(self):
        self._terminal.expect([pexpect.TIMEOUT], timeout=0.05)
        self._terminal.expect("(?s).*")


class Picker(Chat):
    """A line that opens a list over the chat, timed until its rows show."""

    is_shown = False

    def begin(self, conversation):
        if self.is_shown:
            self._terminal.send("\x03")
            self._terminal.expect_exact("auto")
        super().begin(conversation)
        self.is_shown = True


class Web(Chat):
    """`infer chat --web`, up to the browser's socket."""

    def open(self):
        server = self.enter_context(self._scene.infer.start("chat", "--web", "--port", 0, "--mode", "auto"))
        self.callback(server.terminate)
        link = urlsplit(server.stdout.readline().decode().strip())
        address = f"ws://{link.netloc}/socket?{link.query}&tab=one&rows=40&cols=120"
        self._socket = self.enter_context(connect(address, origin=f"http://{link.netloc}", proxy=None))
        self._read_until("auto")

    def enter(self, line, awaited):
        self._socket.send(_pasted(line).encode())
        return self._read_until(awaited)

    def _skip_frame(self):
        self._read_until("\0", patience=0.05)

    def _read_until(self, awaited, patience=PATIENCE):
        seen = b""
        with suppress(TimeoutError):
            while awaited.encode() not in seen:
                seen += (piece := self._socket.recv(patience))
                self._socket.send(json.dumps({"type": "drawn", "bytes": len(piece)}))
        return seen.decode(errors="replace")


class Channel(Interface):
    """A daemon, on a fake Telegram."""

    Messenger = FakeTelegram

    def open(self):
        self._messenger = self.enter_context(self.Messenger())
        options = {"workspaces": str(self._scene.workspace.parents[1]), "require_approval": False}
        self._scene.infer.configure(self._messenger.settings() | options, "channels.yaml")
        self.callback(self._scene.start_daemon().stop)

    def begin(self, conversation):
        line, awaited = (f"/conversations {conversation}", "Now in") if conversation else ("/new", "Began")
        assert awaited in self.enter(line, awaited), f"{line} had no effect"

    def enter(self, line, awaited):
        text, _, file = line.partition(" < ")
        earlier, deadline = len(self._messenger.texts()), time.monotonic() + PATIENCE
        if file:
            kind = SENT_AS[file.rpartition(".")[2]]
            self._messenger.send_file(kind, (self._scene.workspace / file).read_bytes(), file, text)
        else:
            self._messenger.say(text)
        while awaited not in (got := "".join(self._messenger.texts()[earlier:])) and time.monotonic() < deadline:
            time.sleep(0.002)
        return got


class WhatsApp(Channel):
    Messenger = FakeWhatsApp


class Editor(Interface):
    """`infer acp`."""

    def open(self):
        self._process = self.enter_context(self._scene.infer.start("acp", "--mode", "auto", stdin=subprocess.PIPE))
        self.callback(self._process.terminate)
        self._place = {"cwd": str(self._scene.workspace), "mcpServers": []}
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


def _pasted(line):
    return f"\x1b[200~{line} \x1b[201~\r"  # the space closes the menu of completions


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


INTERFACES = {
    "command": Command,
    "api": Api,
    "chat": Chat,
    "picker": Picker,
    "web": Web,
    "editor": Editor,
    "channel": Channel,
    "whatsapp": WhatsApp,
}
