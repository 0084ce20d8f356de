"""The full-screen chat, with a watch that runs beside it and keys for the countdown."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from infer.app.chat import Chat
from infer.core.context import Settings
from infer.core.errors import Cancelled, InferError, UsageError
from infer.core.events import Front
from infer.fronts.chat.activity import Activity
from infer.fronts.chat.app import ChatApp
from infer.fronts.chat.worker import Job
from infer.fronts.pair.commands import USAGE, commands
from infer.fronts.pair.watch import Watch
from infer.kits.panes.window import Window

ENDED = "No longer watching."


class PairApp(ChatApp, inherit_bindings=False):
    CSS_PATH = "../chat/chat.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "countdown('pause')", priority=True),
        Binding("enter", "countdown('skip')", priority=True),
        Binding("escape", "end_watch", priority=True),
    ]

    def __init__(self, settings: Settings, open_chat: Callable[[Front], Chat], first: Job) -> None:
        super().__init__(settings, partial(self._open, open_chat), first)
        self._pane_watch: Watch | None = None

    def on_ready(self) -> None:
        self.main.query_one(Activity).waiting_for = self._countdown

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """Where one of these has nothing to do, its key means what it does in any chat."""
        main = self.main
        if action not in ("countdown", "end_watch"):
            return super().check_action(action, parameters)
        if not main.chat or self.focused is not main.composer or main.composer.text:
            return False
        if action == "countdown":
            return bool(self._countdown())
        return not main.is_busy and bool(self._pane_watch and not self._pane_watch.stop.is_set)

    def action_countdown(self, verb: str) -> None:
        if self.main.chat:
            getattr(self.main.chat.ctx.use(Window), verb)()

    def action_end_watch(self) -> None:
        self.main.action_submit("/watch off")

    def _open(self, open_chat: Callable[[Front], Chat], front: Front) -> Chat:
        return Chat(open_chat(front).agent, commands(self._watch_for))

    def _countdown(self) -> str:
        countdown = self.main.chat.ctx.use(Window).countdown if self.main.chat else None
        if not (countdown and countdown.seconds_left):
            return ""
        state = "Paused · Space goes on" if countdown.is_paused else f"{countdown.seconds_left} s · Space pauses"
        return f"{state} · Enter looks now"

    def _watch_for(self, chat: Chat, goal: str) -> str:
        if not goal:
            raise UsageError(USAGE)
        if self._pane_watch:
            self._pane_watch.close()
        if goal == "off":
            return ENDED
        self._pane_watch = watch = chat.ctx.use(partial(Watch, goal=goal))  # so it ends with its conversation
        threading.Thread(target=self._keep_watch, args=(watch,), daemon=True).start()
        return f"Watching the panes: {goal}\nGo on chatting. Esc or /watch off ends it."

    def _keep_watch(self, watch: Watch) -> None:
        with suppress(Cancelled, InferError, RuntimeError):  # it is stopped, or the window or the app has gone
            for _ in watch.moments():
                looked = threading.Event()
                with watch.stop.on(looked.set):
                    self.call_from_thread(self.main.do, partial(_look, watch, looked))
                    looked.wait()


def _look(watch: Watch, looked: threading.Event, chat: Chat) -> None:
    try:
        watch.look(chat)
    except (InferError, Cancelled):
        watch.close()
        chat.ctx.notify(ENDED)
        raise
    finally:
        looked.set()
    if chat.ctx.inbox and chat.ctx.inbox[0].pop("steer", False):  # typed during the look
        chat.send(chat.ctx.inbox.popleft())
