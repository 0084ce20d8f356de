"""What a chat sees while its turn runs: typing, a line of progress, notices and questions."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256

from infer.app.conversation.transcript import fenced
from infer.core.cancel import Cancel
from infer.core.context import Context
from infer.core.errors import InferError
from infer.core.events import Approval, CallStarted, Decision, Event, Notice, Progress, Question
from infer.fronts.daemon.chats.origin import Origin
from infer.fronts.daemon.chats.questions import NO, YES, Asked, put_question
from infer.fronts.daemon.work import Daemon
from infer.host.secrets import Secrets
from infer.host.terminal import spelled_out

TYPING_SECONDS = 4
LONGEST_PREVIEW = 12_000
HEADLINE_PREVIEW = 200
RISKS = {"safe": "Risk: low", "unknown": "", "danger": "⚠️ Risk: dangerous"}


class ChatFront:
    def __init__(self, daemon: Daemon, origin: Origin, job: str, cancel: Cancel) -> None:
        self._daemon, self._origin, self._job, self._cancel = daemon, origin, job, cancel
        self._channel = daemon.channels[origin.channel]
        self.ctx: Context | None = None  # notices from before it is set are about the daemon's set-up
        self._told: set[str] = set()
        self._asked: Counter[str] = Counter()
        self._is_waiting = False
        self._doing = ""

    def show(self, event: Event) -> None:
        match event:
            case CallStarted(call):
                self._doing = call.name
            case Progress(label, done, total):
                self._doing = f"{label} {done}/{total}"
            case Notice(text) if self.ctx and text not in self._told:
                self._told.add(text)
                with suppress(InferError):
                    self._channel.send(self._origin.chat, self.one_line(text))

    def approve(self, approval: Approval) -> Decision:
        question, preview = spelled_out(approval.question), spelled_out(self._masked(approval.preview))
        text = "\n\n".join(filter(None, [question, preview and _as_code(preview), RISKS[approval.risk]]))
        headline = f"{question}\n{preview[:HEADLINE_PREVIEW]}".strip()
        answer = self._put(repr(approval.call or approval.question), text, headline, (YES, NO), takes_words=False)
        if not answer:
            self.show(Notice("Refused: there was no answer in time.", is_refusal=True))
        return Decision(answer == YES, reason="" if answer else "(no answer in time)")

    def ask(self, question: Question) -> str | None:
        lines = [question.text, *(f"- {label}: {about}" for label, about in question.options if about)]
        lines += ["\nTo choose several, type them."] * question.multiple
        labels = [label or "…" for label, _ in question.options]
        return self._put(repr(question), "\n".join(lines), question.text, labels, takes_words=True) or None

    def one_line(self, text: str) -> str:
        return " ".join(self._masked(text).split())

    @contextmanager
    def typing(self) -> Iterator[None]:
        over = threading.Event()
        threading.Thread(target=self._keep_company, args=[over], daemon=True).start()
        try:
            yield
        finally:
            over.set()

    def _keep_company(self, over: threading.Event) -> None:
        """Progress is one message, which only a long turn gets, and which is revised in place."""
        sent: list[str] = []
        chat, seconds = self._origin.chat, self._daemon.settings["channels.progress_seconds"]
        due = time.monotonic() + seconds
        while not over.is_set():
            with suppress(InferError):
                if self._is_waiting:
                    due = time.monotonic() + seconds
                elif self._doing and time.monotonic() > due:
                    due, text = time.monotonic() + seconds, f"Working: {self._doing}. /stop ends it."
                    if sent:
                        self._channel.revise(chat, sent[-1], text)
                    else:
                        sent = self._channel.send(chat, text)
                else:
                    self._channel.show_typing(chat)
            over.wait(min(TYPING_SECONDS, max(seconds, 1)))
        if sent and not self._daemon.is_leaving:
            with suppress(InferError):
                self._channel.revise(chat, sent[-1], "The turn has ended.")

    def _put(self, subject: str, text: str, headline: str, labels: Sequence[str], *, takes_words: bool) -> str:
        """Some models give every call the same id, so the step is part of what names a question."""
        step = sum(entry["role"] == "assistant" for entry in self.ctx.log.entries) if self.ctx else 0
        name = f"{self._job} {step} {subject}"
        self._asked[name] += 1
        key = sha256(f"{name} {self._asked[name]}".encode(errors="replace")).hexdigest()[:24]
        asked = Asked(key, text, headline, labels, takes_words)
        self._is_waiting = True
        try:
            return put_question(self._daemon, self._origin, asked, self._cancel)
        finally:
            self._is_waiting = False

    def _masked(self, text: str) -> str:
        return self.ctx.use(Secrets).mask(text) if self.ctx else text


def _as_code(preview: str) -> str:
    shown, rest = fenced(preview[:LONGEST_PREVIEW]), len(preview) - LONGEST_PREVIEW
    return f"{shown}\n⚠️ {rest:,} more characters are not shown." if rest > 0 else shown
