"""The full-screen chat, with a watch that runs beside it and keys for the countdown."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from textual import events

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


class PairApp(ChatApp):
    def __init__(self, settings: Settings, open_chat: Callable[[Front], Chat], first: Job) -> None:
        super().__init__(settings, partial(self._open, open_chat), first)
        self._pane_watch: Watch | None = None

    def on_ready(self) -> None:
        self.main.query_one(Activity).waiting_for = self._countdown

    async def on_event(self, event: events.Event) -> None:
        """A binding would not do: the input claims Space before any is tried."""
        if not (isinstance(event, events.Key) and not event.is_forwarded and self._take_key(event.key)):
            await super().on_event(event)

    def _take_key(self, key: str) -> bool:
        main, watch = self.main, self._pane_watch
        if not main.chat or main.composer.text or self.focused is not main.composer or main.has_class("asking"):
            return False
        if key in ("space", "enter") and self._countdown():
            window = main.chat.ctx.use(Window)
            (window.pause if key == "space" else window.skip)()
        elif key == "escape" and not main.is_busy and watch and not watch.stop.is_set:
            main.action_submit("/watch off")
        else:
            return False
        return True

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
