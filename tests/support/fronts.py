"""A driver for each front. It sends a prompt as a `User` would, answers questions, and returns all that was shown."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import NamedTuple

from support.channel_chats import QUICK, Phone
from support.chat import Tmux
from support.command import need, wait_until
from support.daemon import RunningDaemon
from support.telegram import ALICE

PROMPT = "Get to work"
PATIENCE = 60
FROM_PYTHON = f"""
import infer

try:
    infer.run({PROMPT!r}, on_event=lambda event: print(ascii(event)))
except infer.InferError as error:
    print(error)
"""


class User:
    """Says yes while `consents`, and never to trust. A front that stays open is left once it has shown `ending`."""

    def __init__(self, ending):
        self.ending, self.consents, self.questions = ending, False, []
        self.busy = threading.Lock()

    @contextmanager
    def answering(self, question):
        with self.busy:
            self.questions.append(question)
            yield self.consents


def command(infer, *arguments, **options):
    done = infer(*arguments, status=None, **options)
    return done.stdout + done.stderr


def pipe(infer, user):
    return command(infer, PROMPT)


def agent(infer, user):
    return command(infer, "agent", PROMPT)


def batch(infer, user):
    return command(infer, "batch", "-", PROMPT, "--save", stdin="A row\n")


def python(infer, user):
    place = {"env": infer.env, "cwd": infer.workspace, "timeout": PATIENCE, "stdin": subprocess.DEVNULL}
    return subprocess.check_output([sys.executable, "-c", FROM_PYTHON], stderr=subprocess.STDOUT, text=True, **place)


def in_terminal(name, infer, user):
    """The last screen, and then every byte that the terminal got."""
    need(shutil.which("tmux"), "tmux is not installed")
    tmux, raw = Tmux(infer, str(infer.home.parent / "tmux")), infer.home.parent / "terminal"

    def question():
        """As the line chat asks, or else as the full-screen one does."""
        screen = tmux.text.rstrip()
        return re.search(r".*\[y\]es.*:\Z", screen) or re.search(r".*y(/enter)? yes .*", screen)

    tmux.start(name, PROMPT, size=(200, 100))
    try:
        tmux("pipe-pane", f"cat > {shlex.quote(str(raw))}")
        while (asked := wait_until(lambda: user.ending in tmux.text or question(), PATIENCE)) is not True:
            with user.answering(tmux.text) as consent:
                tmux.keys("y" if consent else "n", *["Enter"] * ("[y]es" in asked[0]))
                wait_until(lambda: not question())
        return tmux("capture-pane", "-pJ", "-S", "-") + raw.read_text(errors="replace")
    finally:
        print(tmux.text)  # pytest shows it if the test failed
        tmux("kill-server")


def editor(infer, user):
    heard, serial = [], count()

    def send(**fields):
        process.stdin.write(json.dumps({"jsonrpc": "2.0", **fields}).encode() + b"\n")
        process.stdin.flush()

    def request(method, **params):
        send(id=next(serial), method=method, params=params)
        for line in process.stdout:
            heard.append(ascii(message := json.loads(line)))  # an editor is no terminal
            if "method" not in message:
                return message.get("result")
            if message["method"] == "session/request_permission":
                with user.answering(heard[-1]) as consent:
                    choice = {"outcome": "selected", "optionId": "once" if consent else "reject"}
                    send(id=message["id"], result={"outcome": choice})
        return None

    with infer.start("acp", stdin=subprocess.PIPE) as process:
        request("initialize", protocolVersion=1)
        session = request("session/new", cwd=str(infer.workspace), mcpServers=[])["sessionId"]
        request("session/prompt", sessionId=session, prompt=[{"type": "text", "text": PROMPT}])
        return "\n".join([*heard, process.communicate(timeout=PATIENCE)[1].decode()])


def by_phone(begin, infer, user):
    """The owner's workspace on a channel is a folder named `owner`, so `infer.workspace` must be one."""
    with Phone() as phone:
        places = {"workspaces": str(infer.workspace.parent)}
        infer.configure(phone.settings(allowed_users=[ALICE]) | places, "channels.yaml")
        begin(infer, phone)
        daemon, answered = RunningDaemon(infer, env=QUICK), []

        def is_over():
            return user.ending in "".join(phone.texts()) or daemon.process.poll() is not None

        def question():
            return next((each for each in phone.sent if phone.buttons(each) and each not in answered), None)

        try:
            while (asked := wait_until(lambda: is_over() or question(), PATIENCE)) is not True:
                with user.answering(asked["text"]) as consent:
                    answered.append(asked)
                    phone.press(asked, "Approve" if consent else "Deny")
        finally:
            daemon.kill()
            print(phone.texts(), daemon.stderr)
        return "\n".join([*map(ascii, phone.texts()), daemon.stderr])


def say(infer, phone):
    phone.say(PROMPT)


def schedule(infer, phone):
    overdue = {"cron_expression": "@yearly", "prompt": PROMPT, "channel": "telegram", "recipient_id": ALICE}
    os.utime(infer.configure(overdue, "schedules/overdue.yaml"), (time.time() - 400 * 86400,) * 2)


class Front(NamedTuple):
    drive: Callable
    mode: str
    can_lift_sandbox: bool = False


FRONTS = {
    "pipe": Front(pipe, "auto"),
    "agent": Front(agent, "auto"),
    "batch": Front(batch, "auto"),
    "python": Front(python, "auto"),
    "schedule": Front(partial(by_phone, schedule), "auto"),
    "channel": Front(partial(by_phone, say), "standard"),
    "editor": Front(editor, "standard", can_lift_sandbox=True),
    **{name: Front(partial(in_terminal, name), "standard", can_lift_sandbox=True) for name in ("repl", "chat", "pair")},
}
