"""The chat as a Textual application."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.app import App

from infer.core.context import Settings
from infer.core.events import Front
from infer.fronts.chat.screen import ChatScreen
from infer.fronts.chat.worker import Job

if TYPE_CHECKING:
    from infer.app.chat import Chat


class ChatApp(App[None], inherit_bindings=False):
    CSS_PATH = "chat.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self, settings: Settings, open_chat: Callable[[Front], "Chat"], first: Job = lambda chat: None
    ) -> None:
        super().__init__()
        self.settings = settings
        self.main = ChatScreen(settings, open_chat, first)
        self.theme = "tokyo-night"
        self.animation_level = "none"

    def get_default_screen(self) -> ChatScreen:
        return self.main

    def on_unmount(self) -> None:
        self.main.worker.close()
