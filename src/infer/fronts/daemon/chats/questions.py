"""A question in a chat. It outlives the daemon that asked it, and only the sender who was asked can answer."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from infer.core.cancel import Cancel
from infer.core.channels import Button, Incoming
from infer.core.errors import Cancelled, InferError
from infer.fronts.daemon.chats.origin import Origin
from infer.fronts.daemon.work import Daemon

YES, NO = "Approve", "Deny"
TYPED = dict.fromkeys(("yes", "y", "ok", "approve"), YES) | dict.fromkeys(("no", "n", "deny", "reject"), NO)


class Asked(NamedTuple):
    key: str  # the same when a job that runs again comes to the same question
    text: str
    headline: str  # what stays in the chat once it is answered
    labels: Sequence[str]
    takes_words: bool  # whether any text answers it, or only yes and no


class Pending(NamedTuple):
    key: str
    takes_words: bool
    deadline: float
    message: str = ""  # empty until it has been sent


def put_question(daemon: Daemon, origin: Origin, asked: Asked, cancel: Cancel) -> str:
    """The chosen label or the sender's own words. Empty if the time ran out."""
    topic = _topic(origin, asked.key)
    pending = _pending(daemon, origin)
    if not pending or pending.key != asked.key:
        deadline = time.time() + daemon.settings["channels.approval_seconds"]
        pending = Pending(asked.key, asked.takes_words, deadline)
    if not pending.message and daemon.wait_for(topic, 0, cancel) is None:
        pending = _send(daemon, origin, asked, pending)
    try:
        if daemon.wait_for(topic, max(pending.deadline - time.time(), 0), cancel) is None:
            daemon.signal(topic, {})  # so that a late answer counts for nothing, after a crash too
        given = daemon.wait_for(topic, 0, cancel)
    except Cancelled:
        if not daemon.is_leaving:
            _close(daemon, origin, pending, f"{asked.headline}\n→ Stopped")
        raise
    choices = {str(number): label for number, label in enumerate(asked.labels)}
    answer: str = given.get("words") or choices.get(given.get("button"), "")
    _close(daemon, origin, pending, f"{asked.headline}\n→ {answer or 'No answer in time'}")
    return answer


def take_as_answer(daemon: Daemon, origin: Origin, incoming: Incoming) -> bool:
    """False if it is a message in its own right. A button that somebody else presses reaches no question."""
    if incoming.button:
        key, _, number = incoming.button.partition(":")
        daemon.signal(_topic(origin, key), {"button": number})
        return True
    latest, text = f"typed-answer:{origin.lane}", incoming.text.strip()
    if daemon.notes.get(latest) == incoming.id:  # delivered again, it must not answer the next question too
        return True
    pending = _pending(daemon, origin)
    if not pending or incoming.attachments or text.startswith("/"):
        return False
    if not (words := text if pending.takes_words else TYPED.get(text.lower().rstrip(".!"))):
        return False
    topic, answer = _topic(origin, pending.key), {"words": words, "id": incoming.id}
    daemon.signal(topic, answer)
    if daemon.wait_for(topic, 0, Cancel()) != answer:  # another came first
        return False
    daemon.notes.put(latest, incoming.id)
    return True


def withdraw_question(daemon: Daemon, origin: Origin) -> None:
    """One that no turn waits for would swallow the sender's next message."""
    if pending := _pending(daemon, origin):
        _close(daemon, origin, pending, "This question was withdrawn.")


def _forget(daemon: Daemon, origin: Origin) -> None:
    daemon.notes.put(_note(origin), None)


def _send(daemon: Daemon, origin: Origin, asked: Asked, pending: Pending) -> Pending:
    """It is noted first, since the answer may come before `send` returns."""
    daemon.notes.put(_note(origin), json.dumps(pending))
    buttons = [Button(label, f"{asked.key}:{number}") for number, label in enumerate(asked.labels)]
    try:
        sent = daemon.channels[origin.channel].send(origin.chat, asked.text, buttons=buttons)
    except InferError:
        _forget(daemon, origin)
        raise
    pending = pending._replace(message=sent[-1])
    daemon.notes.put(_note(origin), json.dumps(pending))
    return pending


def _close(daemon: Daemon, origin: Origin, pending: Pending, text: str) -> None:
    _forget(daemon, origin)
    if pending.message:
        with suppress(InferError):  # the answer stands, whether or not the buttons go
            daemon.channels[origin.channel].revise(origin.chat, pending.message, text)


def _pending(daemon: Daemon, origin: Origin) -> Pending | None:
    return Pending(*json.loads(noted)) if (noted := daemon.notes.get(_note(origin))) else None


def _note(origin: Origin) -> str:
    return f"question:{origin.lane}"


def _topic(origin: Origin, key: str) -> str:
    return f"answer:{origin.lane}:{key}"
