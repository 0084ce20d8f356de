"""The remote tasks of one conversation. Those that take a while are watched, and report to the inbox."""

import threading
import time
from typing import TYPE_CHECKING, NamedTuple

from infer.core.cancel import Cancel
from infer.core.context import Context
from infer.core.errors import Cancelled, InferError
from infer.core.messages import user
from infer.core.tools import Result
from infer.host.text.excerpts import clipped

if TYPE_CHECKING:
    from infer.kits.a2a.remote import Remote

AT_WORK = ("submitted", "working", "unspecified")
FAILED = ("failed", "rejected", "unreachable")
FAILED_LOOKS = 5
REPORT_TOKENS = 8000


class Status(NamedTuple):
    id: str  # empty where the agent answered with a plain message
    context: str
    state: str
    text: str = ""


class Task:
    def __init__(self, remote: "Remote", status: Status) -> None:
        self.remote, self.agent, self.id = remote, remote.name, status.id
        self.context, self.state = status.context, status.state
        self.unwatch = Cancel()

    def cancel(self, cancel: Cancel) -> None:
        """For the user. The model hears of it as of any other end."""
        self.state = self.remote.cancel(self.id, cancel).state


class Tasks:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.all: dict[tuple[str, str], Task] = {}  # by agent and id
        self._watched: set[Task] = set()
        self._changed = threading.Condition()

    @property
    def at_work(self) -> int:
        return len(self._watched)

    def submit(self, remote: "Remote", text: str, context: str) -> Result:
        asking = [
            task
            for task in list(self.all.values())
            if task.remote is remote and task.state == "input-required" and context in ("", task.context)
        ]
        task_id, context = (asking[-1].id, asking[-1].context) if asking else ("", context)
        if asking:
            asking[-1].state = "answered"  # a task that the agent has forgotten must not catch every later one
        return self.take(remote, remote.send(text, task_id, context, self._ctx.cancel))

    def take(self, remote: "Remote", status: Status) -> Result:
        """What the model reads about a status that it asked for, which no message will repeat."""
        if status.id:
            task = Task(remote, status)
            with self._changed:
                if earlier := self.all.get((task.agent, task.id)):
                    self._drop(earlier)
                self.all[task.agent, task.id] = task
                if task.state in AT_WORK:
                    self._watched.add(task)
                    threading.Thread(target=self._watch, args=(task,), daemon=True).start()
        return Result(self._report(remote.name, status), error=status.state in FAILED)

    def wait(self, deadline: float) -> list[Task]:
        """Until the inbox has a message or no task is at work. Past the deadline, returns those that still are."""
        ctx = self._ctx
        with ctx.cancel.on(self._wake), self._changed:
            self._changed.wait_for(
                lambda: ctx.cancel.is_set or ctx.inbox or not self._watched, deadline - time.monotonic()
            )
            ctx.cancel.check()
            return [] if ctx.inbox else list(self._watched)

    def close(self) -> None:
        with self._changed:
            for task in list(self._watched):
                self._drop(task)

    def _watch(self, task: Task) -> None:
        try:
            status = self._poll(task)
        except Cancelled:
            return
        with self._changed:
            if task in self._watched:
                task.state = status.state
                self._ctx.inbox.append(user(self._report(task.agent, status), hidden=True, outside=task.agent))
                self._drop(task)

    def _poll(self, task: Task) -> Status:
        settings, failures = self._ctx.settings, 0
        pause = max(settings["a2a.task.initial_poll_interval_sec"], 0.01)
        while True:
            task.unwatch.sleep(pause)
            pause = max(min(pause * 2, settings["a2a.task.max_poll_interval_sec"]), 0.01)
            try:
                status, failures = task.remote.look(task.id, task.unwatch), 0
            except InferError as error:
                if (failures := failures + 1) == FAILED_LOOKS:
                    return Status(task.id, task.context, "unreachable", str(error))
                continue
            if status.state not in AT_WORK:
                return status
            task.state = status.state

    def _drop(self, task: Task) -> None:
        self._watched.discard(task)
        task.unwatch.set()
        self._changed.notify_all()

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _report(self, agent: str, status: Status) -> str:
        prompts = self._ctx.prompts
        fields = status._replace(text=clipped(status.text, REPORT_TOKENS))._asdict()
        advice = "a2a-at-work" if status.state in AT_WORK else "a2a-input" if status.state == "input-required" else ""
        return "\n".join([prompts("a2a-report", agent=agent, **fields), *([prompts(advice)] if advice else [])])
