"""The chat as a Textual application."""

import asyncio
import gc
import signal
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import textual.screen
from textual.app import App
from textual.events import Event

from infer.core.context import Settings
from infer.core.events import Front
from infer.fronts.chat.screen import ChatScreen
from infer.fronts.chat.themes import install_themes
from infer.fronts.chat.worker import Job

if TYPE_CHECKING:
    from infer.app.chat import Chat

# A key waits for the next frame, and at 60 a second that is half of its delay.
textual.screen.UPDATE_PERIOD = 1 / 250  # type: ignore[misc]


class ChatApp(App[None], inherit_bindings=False):
    CSS_PATH = "chat.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self, settings: Settings, open_chat: Callable[[Front], "Chat"], first: Job = lambda chat: None
    ) -> None:
        super().__init__()
        self.settings = settings
        self.main = ChatScreen(settings, open_chat, first)
        install_themes(self, settings["chat.theme"])
        self.animation_level = "none"
        # Textual discards stderr yet calls it a terminal, so a download would draw its bar where nobody sees it.
        self._capture_stderr.isatty = lambda: False  # type: ignore[method-assign]

    def get_default_screen(self) -> ChatScreen:
        return self.main

    def on_ready(self) -> None:
        gc.freeze()  # a full collection of what the imports made would hold up a key for 30 ms

    def on_mount(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if not self.is_headless and signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, partial(self.exit, return_code=128 + number))

    async def on_event(self, event: Event) -> None:
        for each in self.main.questions.sift(event):
            await super().on_event(each)

    def run_to_end(self) -> int:
        """The exit status. A fault is raised, once the terminal is restored."""
        self.run()
        if self._exception:
            raise self._exception
        return self.return_code or 0

    def _fatal_error(self) -> None:
        self.panic()  # Textual would print a traceback with every local variable, keys included

    def on_unmount(self) -> None:
        self.main.worker.close()
