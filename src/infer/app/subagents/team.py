"""The subagents of one agent, and all that passes from their threads to its own."""

import threading
from collections import deque
from collections.abc import Callable, Sequence

from infer.app.agent import Agent
from infer.app.subagents.child import Child
from infer.core.errors import InferError, ToolError
from infer.core.messages import Message
from infer.core.rules import RunTurn
from infer.core.subagent import Task


class Team:
    def __init__(self, parent: Agent) -> None:
        self.parent, self.ctx = parent, parent.ctx
        self.children: dict[str, Child] = {}
        self.changed = threading.Condition()  # guards every child's state
        self.free_places = max(parent.settings["tools.agent.max_parallel"], 1)
        self.notes: deque[Message] = deque()  # bills and refusals, on their way to the parent's log

    def start(self, tasks: Sequence[Task], *, background: bool) -> list[Child]:
        # One without tools can start no other, so a tool may use it at any depth.
        if self.parent.subagents.depth >= self.ctx.settings["tools.agent.max_depth"] and any(
            task.tools.allow for task in tasks
        ):
            raise ToolError("Subagents may not nest any deeper (tools.agent.max_depth). Do the work yourself.")
        with self.changed:
            children = [self._child(str(id_), task) for id_, task in enumerate(tasks, len(self.children) + 1)]
            self.children |= {child.id: child for child in children}
            for child in children:
                child.send(child.task.prompt, background=background)
        return children

    def run(self, tasks: Sequence[Task]) -> list[Child]:
        children = self.start(tasks, background=False)
        try:
            self._attend(children, until=lambda: False)
        except BaseException:
            _close(children)
            raise
        finally:
            self._write_notes()
        return children

    def catch_up(self) -> None:
        """Between the parent's steps. Only in a chat does a background question wait to be taken up."""
        if not self.parent.profile.is_interactive:
            self._attend(list(self.children.values()), until=lambda: True)
        self._write_notes()

    def see_through(self, reply: Message, proceed: RunTurn) -> Message:
        """An unattended run has no next turn, so it ends only when the model has had every report."""
        inbox = self.ctx.inbox
        while not self.parent.profile.is_interactive:
            self._attend(list(self.children.values()), until=lambda: bool(inbox))
            if not inbox:
                break
            reply = proceed(inbox.popleft())
        self._write_notes()
        return reply

    def break_off(self, cause: BaseException) -> None:
        """A chat goes on after a failed turn, and so do its subagents. An interruption ends them."""
        if not (self.parent.profile.is_interactive and isinstance(cause, InferError)):
            self.close()

    def close(self) -> None:
        _close([child for child in self.children.values() if child.is_at_work])
        self._write_notes()

    def wake(self) -> None:
        with self.changed:
            self.changed.notify_all()

    def _child(self, id_: str, task: Task) -> Child:
        if self.ctx.settings["tools.agent.mode"] == "interactive" and task.tools.allow:
            from infer.app.subagents.pane import child_for

            return child_for(self, id_, task)
        return Child(self, id_, task)

    def _attend(self, children: list[Child], until: Callable[[], bool]) -> None:
        """Put their questions to the user, from this thread, until they have ended or `until` holds."""
        cancel = self.ctx.cancel
        while True:
            with cancel.on(self.wake), self.changed:
                while not (asking := self._asking(children)):
                    cancel.check()
                    if until() or not any(child.is_at_work for child in children):
                        return
                    self.changed.wait()
            asking[0].ask_user()

    def _asking(self, children: list[Child]) -> list[Child]:
        """With no place free, they may be queued behind others that are waiting for an answer."""
        return [child for child in (children if self.free_places else self.children.values()) if child.question]

    def _write_notes(self) -> None:
        with self.changed:
            notes = [self.notes.popleft() for _ in range(len(self.notes))]
        for note in notes:
            self.ctx.record(note)


def _close(children: list[Child]) -> None:
    for child in children:
        child.stop.set()  # all before any is waited for, or those in the queue would begin
    for child in children:
        child.close()
