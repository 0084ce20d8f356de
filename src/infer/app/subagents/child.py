"""One subagent: its thread, its state, and the question that it is waiting on."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import TYPE_CHECKING

from infer.app.subagents.activity import Activity
from infer.app.subagents.inheritance import agent_for, conversation_for
from infer.core.cancel import Cancel
from infer.core.errors import Cancelled, InferError, ToolError
from infer.core.events import Approval, Decision, Event, Question
from infer.core.messages import Message, nudge, user
from infer.core.subagent import Task
from infer.core.tools import Result

if TYPE_CHECKING:
    from infer.app.subagents.team import Team


class Child:
    """To its parent it is a Subagent, and to its own loop a Front."""

    def __init__(self, team: "Team", id_: str, task: Task) -> None:
        self.id, self.task = id_, task
        self.stop = Cancel()
        self.question: tuple[Approval, SimpleQueue[Decision | None]] | None = None
        self.inbox: deque[Message] = deque()
        self.conversation = conversation_for(team.parent)
        self.activity = Activity(team.ctx, f"{id_} ({task.label})", team.notes.append)
        self._team, self._parent = team, team.ctx
        self._state, self._failure = "done", ""
        self._in_background = False
        self._thread: threading.Thread

    @property
    def is_at_work(self) -> bool:
        return self._state == "running"

    @property
    def state(self) -> str:
        return "waiting" if self.question else self._state

    def report(self, activity: int = 0) -> Result:
        said = self.activity.latest(activity) if activity else self.activity.last_message
        asked = f"{question[0].question}\n{question[0].preview}" if (question := self.question) else ""
        text = "\n\n".join(filter(None, [said, self._failure, asked])).strip() or "It has said nothing."
        fields = {"id": self.id, "label": self.task.label, "state": self.state, "text": text}
        extra = {"outside": self.activity.outside} if self.activity.outside else None
        return Result(self._parent.prompts("subagent-report", **fields), bool(self._failure), extra=extra)

    def send(self, text: str, *, background: bool = True) -> None:
        outside = list(dict.fromkeys([*self._parent.log.outside, *self.task.outside]))
        with self._team.changed:
            if self.stop.is_set:
                raise ToolError(f"Subagent {self.id} is closed. Start a new one.")
            self.inbox.append(user(text, outside=outside, delegated=True, steer=self.is_at_work))
            if not self.is_at_work:
                self._state, self._failure, self._in_background = "running", "", background
                self._thread = threading.Thread(target=self._work, daemon=True)
                self._thread.start()

    def ask_user(self) -> bool:
        approval, answer = self._take_question()
        decision: Decision | None = Decision(approved=False)  # stands if the user interrupts
        try:
            labelled = f"Subagent {self.activity.name}: {approval.question}"
            decision = self._parent.approve(approval._replace(question=labelled))
        finally:
            answer.put(decision)
        return bool(decision and decision.approved)

    def reject(self) -> None:
        self._take_question()[1].put(Decision(approved=False))

    def close(self) -> None:
        self.stop.set()
        self._thread.join()
        self._state, self.question = "closed", None

    def show(self, event: Event) -> None:
        self.activity.show(event)

    def approve(self, approval: Approval) -> Decision | None:
        """The question waits for the parent's thread, which has the terminal and gets Ctrl-C."""
        answer: SimpleQueue[Decision | None] = SimpleQueue()
        with self.stop.on(lambda: answer.put(None)):
            with self._team.changed:
                self.question = approval, answer
                self._team.changed.notify_all()
                if self._in_background and self._team.parent.profile.is_interactive:
                    self._tell_parent("subagent-waiting", f"is waiting for approval: /subagents approve {self.id}")
            decision = answer.get()
        self.stop.check()
        return decision

    def ask(self, question: Question) -> str | None:
        return None

    def _take_question(self) -> tuple[Approval, SimpleQueue[Decision | None]]:
        with self._team.changed:
            question, self.question = self.question, None
        if not question:
            raise ToolError(f"Subagent {self.id} is not waiting for approval.")
        return question

    def _work(self) -> None:
        state, failure = "done", ""
        try:
            with self._place():
                self._take_turns()
        except Cancelled:
            state = "closed"
        except Exception as error:
            state, failure = "failed", str(error) if isinstance(error, InferError) else repr(error)
        with self._team.changed:
            self._state, self._failure = state, failure
            self._team.changed.notify_all()
            if state == "done" and self.inbox:  # it came as the agent was closing
                self._state = "running"
            elif self._in_background and state != "closed":
                self._tell_parent("subagent-ended", "is done." if state == "done" else f"failed: {failure}")
            goes_on = self.is_at_work
        if goes_on:
            self._work()

    def _take_turns(self) -> None:
        with agent_for(self, self._team.parent) as agent:
            while self.inbox:
                agent.run({key: value for key, value in self.inbox.popleft().items() if key != "steer"})

    @contextmanager
    def _place(self) -> Iterator[None]:
        """One of the places that `max_parallel` allows."""
        team = self._team
        with self.stop.on(team.wake), team.changed:
            team.changed.wait_for(lambda: team.free_places or self.stop.is_set)
            self.stop.check()
            team.free_places -= 1
        try:
            yield
        finally:
            with team.changed:
                team.free_places += 1

    def _tell_parent(self, prompt: str, notice: str) -> None:
        report = self.report()
        self._parent.inbox.append(nudge(self._parent.prompts(prompt, report=report.text)) | (report.extra or {}))
        self._parent.notify(f"Subagent {self.activity.name} {notice}")
