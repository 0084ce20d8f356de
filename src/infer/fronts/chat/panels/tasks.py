"""Subagents, background commands and A2A tasks. Nothing here waits for the worker, which may be in a turn."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from infer.app.agent import Agent
from infer.app.chat.background import Work, work_of
from infer.core.errors import Cancelled, InferError
from infer.fronts.chat.picker import Dialog, Key, Picker, Row
from infer.fronts.chat.screen import ChatScreen
from infer.host.terminal import harmless

TABS = ("active", "completed", "all")
REFRESH_SECONDS = 0.4


def show(screen: ChatScreen) -> None:
    assert screen.chat
    agent = screen.chat.agent
    screen.app.push_screen(TaskList(screen, agent), lambda _: screen.status.show(agent.ctx))  # it counts the tasks


class TaskList(Picker):
    """A row's value is its kind and id, which last while its state changes."""

    def __init__(self, screen: ChatScreen, agent: Agent) -> None:
        keys = [Key("ctrl+x", "cancel", self.cancel)]
        super().__init__("Tasks", self._rows, tabs=TABS, keys=keys, verb="details", empty="No tasks in this list.")
        self._main, self._agent = screen, agent
        self.work: dict[tuple[str, str], Work] = {}

    def on_mount(self) -> None:
        self.set_interval(REFRESH_SECONDS, self.reload)

    def take(self, value: tuple[str, str]) -> None:
        self.app.push_screen(Details(self, value), self.answer)

    def cancel(self, name: tuple[str, str]) -> None:
        if self.work[name].is_active:
            self._beside(self.work[name].cancel)

    def answer(self, subagent: str | None) -> None:
        """The question appears in the chat, as any other does."""
        if not subagent:
            return
        self.dismiss()
        if self._main.is_busy:
            self._beside(self._agent.subagents.started[subagent].ask_user)
        else:
            self._main.action_submit(f"/subagents approve {subagent}")

    def _rows(self) -> Iterator[Row]:
        self.work = every = {(work.kind, work.id): work for work in work_of(self._agent)}
        for name, work in every.items():
            tabs = ("active" if work.is_active else "completed", "all")
            yield Row(name, (work.title, f"{work.kind} {work.id[:8]}", work.state), tabs)

    def _beside(self, action: Callable[[], object]) -> None:
        def run() -> None:
            try:
                with suppress(Cancelled):
                    action()
            except InferError as error:
                self._agent.ctx.notify(str(error))

        threading.Thread(target=run, daemon=True).start()


class Details(Dialog):
    """Dismissed with a subagent's id if the user wants to answer it."""

    DEFAULT_CSS = """
    Details #state { color: $text-muted; margin-bottom: 1; }
    Details VerticalScroll { height: auto; max-height: 65vh; scrollbar-size-vertical: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+x", "cancel"), Binding("enter", "answer")]

    def __init__(self, tasks: TaskList, name: tuple[str, str]) -> None:
        super().__init__()
        self._tasks, self._key = tasks, name
        self._state, self._output = Static(id="state"), Static()

    @property
    def _work(self) -> Work:
        return self._tasks.work[self._key]

    def compose(self) -> ComposeResult:
        yield self.box(self._work.title, self._state, VerticalScroll(self._output), hints=())

    def on_mount(self) -> None:
        self._update()
        self.query_one(VerticalScroll).anchor()
        self.set_interval(REFRESH_SECONDS, self._update)

    def action_cancel(self) -> None:
        self._tasks.cancel(self._key)

    def action_answer(self) -> None:
        if self._work.state == "waiting":
            self.dismiss(self._work.id)

    def _update(self) -> None:
        work = self._work
        self._state.update(Content(harmless(f"{work.kind} {work.id} · {work.state}")))
        self._output.update(Content(harmless(work.output()).rstrip().expandtabs() or "No output yet."))
        hints = ["Enter answer"] * (work.state == "waiting") + ["Ctrl-X cancel"] * work.is_active
        self.query_one("#hints", Static).update(" · ".join([*hints, "↑↓ scroll", "Esc back"]))
