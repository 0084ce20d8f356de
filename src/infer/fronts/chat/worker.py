"""The thread on which the agent works, so that the screen never waits for it."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

from infer.core.errors import Cancelled, InferError, describe
from infer.core.events import Approval, Decision, Event, Front, Question
from infer.core.messages import Message
from infer.core.slash import Leave

if TYPE_CHECKING:
    from infer.app.chat import Chat

Job = Callable[["Chat"], object]


class Asked(NamedTuple):
    what: Approval | Question
    answer: "Future[Any]"


class Ended(NamedTuple):
    """A job is over. `outcome` is what it returned or raised."""

    outcome: object


class Switched(NamedTuple):
    """The chat is at another conversation, or at another point of this one."""

    entries: list[Message]  # as they were then: what is logged later arrives as news


News = Event | Asked | Ended | Switched


class Worker:
    """It is the agent's front. News piles up in `news`, and `wake` is called when the pile was empty."""

    def __init__(self, open_chat: Callable[[Front], "Chat"], wake: Callable[[], object]) -> None:
        self.chat: Chat | None = None
        self.news: deque[News] = deque()
        self.is_awake = False  # the screen resets this before it takes the news
        self._open_chat, self._wake = open_chat, wake
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._waiting: set[Future[Any]] = set()
        self._thread = threading.Thread(target=self._work, name="agent", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def do(self, job: Job) -> None:
        """Each job ends with one `Ended`. The first opens the chat, and so does the next if that failed."""
        self._jobs.put(job)

    def interrupt(self) -> None:
        if self.chat:
            self.chat.ctx.cancel.set()
        for answer in list(self._waiting):
            answer.cancel()

    def close(self) -> None:
        while not self._jobs.empty():
            self._jobs.get()
        self._jobs.put(None)
        self.interrupt()
        if self._thread.is_alive():
            self._thread.join(10)

    def show(self, event: News) -> None:
        self.news.append(event)
        if not self.is_awake:
            self.is_awake = True
            self._wake()

    def approve(self, approval: Approval) -> Decision | None:
        decision: Decision = self._wait_for(approval)
        return decision

    def ask(self, question: Question) -> str | None:
        answer: str | None = self._wait_for(question)
        return answer

    def _wait_for(self, what: Approval | Question) -> Any:
        answer: Future[Any] = Future()
        self._waiting.add(answer)
        self.show(Asked(what, answer))
        try:
            return answer.result()
        except CancelledError:
            raise Cancelled from None
        finally:
            self._waiting.discard(answer)

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                self.show(Ended(job(self.chat or self._open())))
            except (InferError, Cancelled, Leave) as error:
                self.show(Ended(error))
            except Exception as error:
                self.show(Ended(InferError(f"{describe(error)}\nThis is a fault in infer.")))
        if self.chat:
            self.chat.agent.close()

    def _open(self) -> "Chat":
        self.chat = self._open_chat(self)
        self.chat.on_switch = self._show_switch
        self._show_switch()
        return self.chat

    def _show_switch(self) -> None:
        self.show(Switched(self.chat.ctx.log.live[:] if self.chat else []))
