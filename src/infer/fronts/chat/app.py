"""The chat as a Textual application."""

import asyncio
import signal
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.events import Event

from infer.core.context import Settings
from infer.core.events import Front
from infer.fronts.chat.base import FullScreen
from infer.fronts.chat.screen import ChatScreen
from infer.fronts.chat.worker import Job

if TYPE_CHECKING:
    from infer.app.chat import Chat


class ChatApp(FullScreen[None]):
    CSS_PATH = Path(__file__).with_name("chat.tcss")

    def __init__(
        self, settings: Settings, open_chat: Callable[[Front], "Chat"], first: Job = lambda chat: None
    ) -> None:
        super().__init__(settings)
        self.main = ChatScreen(settings, open_chat, first)

    def get_default_screen(self) -> ChatScreen:
        return self.main

    def on_mount(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if not self.is_headless and signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, partial(self.exit, return_code=128 + number))

    async def on_event(self, event: Event) -> None:
        for each in self.main.questions.sift(event):
            await super().on_event(each)

    def on_unmount(self) -> None:
        self.main.worker.close()
