"""The stream, with a program on stdin that answers approvals and may steer."""

import json
import os
import threading
from collections.abc import Container, Iterator
from contextlib import suppress

from infer.core.context import Context
from infer.core.events import Approval, Decision, Question
from infer.core.messages import user
from infer.core.usage import Totals
from infer.fronts.unattended.stream import Stream, emit
from infer.host.settings.layers import Settings


class Supervised(Stream):
    def __init__(self, settings: Settings, flags: Container[str]) -> None:
        super().__init__(settings, flags)
        self._ctx: Context | None = None
        self._news = threading.Condition()
        self._answers: dict[str, Decision] = {}  # by the call's id
        self._is_listening = False

    def begin(self, ctx: Context) -> None:
        super().begin(ctx)
        self._ctx, self._is_listening = ctx, True
        threading.Thread(target=self._listen, args=[ctx], daemon=True).start()

    def approve(self, approval: Approval) -> Decision | None:
        if not (ctx := self._ctx) or not (call := approval.call):
            return None
        emit(
            type="approval_request",
            tool_name=call.name,
            tool_args=call.raw_arguments,
            tool_call_id=call.id,
            question=approval.question,
            preview=approval.preview,
            risk=approval.risk,
        )
        with ctx.cancel.on(self._wake), self._news:
            self._news.wait_for(
                lambda: call.id in self._answers or not self._is_listening or ctx.cancel.is_set,
                ctx.settings["agent.approval_timeout"],
            )
            ctx.cancel.check()
            return self._answers.pop(call.id, None)

    def ask(self, question: Question) -> None:
        return None

    def end(self, spent: Totals, failure: str) -> None:
        if self._ctx and any(message.get("steer") for message in list(self._ctx.inbox)):
            self.tell("A user_message came too late for this run. Send it again with --session-id.")
        super().end(spent, failure)

    def _listen(self, ctx: Context) -> None:
        with suppress(OSError):
            for line in _lines_of_stdin():
                self._take(ctx, line)
                self._wake()
        self._is_listening = False
        self._wake()

    def _take(self, ctx: Context, line: bytes) -> None:
        match _parsed(line):
            case {"type": "approval_response", "tool_call_id": str(call), "approved": bool(approved)}:
                self._answers[call] = Decision(approved)
            case {"type": "user_message", "content": str(text)} if text.strip():
                ctx.inbox.append(user(text, steer=True))
            case _:
                self.tell("Ignored a line on stdin that is neither a whole approval_response nor a user_message.")

    def _wake(self) -> None:
        with self._news:
            self._news.notify_all()


def _lines_of_stdin() -> Iterator[bytes]:
    with open(os.dup(0), "rb") as stdin:
        yield from filter(bytes.strip, stdin)


def _parsed(line: bytes) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None
