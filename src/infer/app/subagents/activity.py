"""What a subagent does: kept for its parent to read, and shown to a user who asked for that."""

import itertools
from collections.abc import Callable

from infer.core.context import Context
from infer.core.errors import InferError
from infer.core.events import CallStarted, Event, Logged, Notice, Retry
from infer.core.folds import sources_of
from infer.core.messages import Message, note, text_of
from infer.core.model import Request
from infer.core.rules import SendRequest
from infer.core.usage import usage_note
from infer.host.text.wording import shortened

MARGIN = " | "
EXCERPT = 500


class Activity:
    def __init__(self, parent: Context, name: str, pass_up: Callable[[Message], None]) -> None:
        """`pass_up` takes a note for the parent's log."""
        self.name = name
        self.last_message = ""
        self.outside: list[str] = []
        self._parent, self._pass_up = parent, pass_up
        self._lines: list[str] = []

    def latest(self, count: int) -> str:
        return "\n".join(self._lines[-count:])

    def show(self, event: Event) -> None:
        match event:
            case Logged(entry):
                self._take(entry)
            case CallStarted(call):
                self.add(f"Call: {call.name} {_excerpt(call.raw_arguments)}")
            case Retry(reason):
                self.add(f"Trying again: {reason}")
            case Notice(text) if text.startswith(MARGIN):  # from a subagent of its own
                self._parent.notify(MARGIN + text.lstrip())
            case Notice(text, is_refusal):
                self._parent.front.show(Notice(f"Subagent {self.name}: {text}", is_refusal))

    def add(self, text: str) -> None:
        self._lines += text.splitlines()
        if self._parent.settings["subagent.show"]:
            for line in text.splitlines():
                self._parent.notify(f"{MARGIN}{self.name.partition(' ')[0]} {line}")

    def begin(self, model: str, system: str) -> None:
        self.add(f"--- subagent {self.name}, on {model} ---")
        if system:
            self.add(f"System: {_excerpt(system)}")

    def _take(self, entry: Message) -> None:
        self.outside = sources_of({"outside": self.outside}, entry)
        if entry.get("usage"):
            self._pass_up(usage_note(entry))
        if entry.get("refused") == "unattended":
            self._pass_up(note("subagent", f"A call of subagent {self.name} was refused.", refused="unattended"))
        text = text_of(entry).strip()
        if entry["role"] == "assistant" and text:
            self.last_message = text
            self.add(f"Answer: {text}")
        elif entry["role"] == "tool":
            self.add(f"Result: {_excerpt(text)}")
        elif entry.get("delegated"):
            self.add(f"Input: {_excerpt(text)}")


class Asides:
    """Requests outside the conversation, such as a digest's, shown as the subagents without tools that they are."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._numbers = ctx, itertools.count(1)

    def show(self, request: Request, send: SendRequest) -> Message:
        activity = Activity(self._ctx, f"aside-{next(self._numbers)}", self._ctx.record)
        activity.begin(self._ctx.model.name, request.system)
        activity.add(f"Input: {_excerpt(text_of(request.messages[-1]))}")
        try:
            reply = send(request)
        except InferError as error:
            activity.add(f"Failed: {error}")
            raise
        activity.add(f"Answer: {text_of(reply)}")
        return reply


def _excerpt(text: str) -> str:
    return shortened(text, EXCERPT)
