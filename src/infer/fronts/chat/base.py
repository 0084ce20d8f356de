"""What the chat and the set-up before it share: their look, a quick first frame, and how a fault ends them."""

import gc
from typing import TypeVar

import textual.screen
from textual.app import App
from textual.reactive import Reactive
from textual.worker import WorkerFailed

from infer.core.context import Settings
from infer.fronts.chat.themes import install_themes
from infer.host.settings.schema.chat import DEFAULT_THEME

T = TypeVar("T")

# A key waits for the next frame, and at 60 a second that is half of its delay.
textual.screen.UPDATE_PERIOD = 1 / 250  # type: ignore[misc]


class FullScreen(App[T], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    theme: Reactive[str] = Reactive(DEFAULT_THEME)  # a change of theme parses every style and draws the screen again

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        install_themes(self, settings["chat.theme"])
        self.animation_level = "none"
        # Textual discards stderr yet calls it a terminal, so a download would draw its bar where nobody sees it.
        self._capture_stderr.isatty = lambda: False  # type: ignore[method-assign]

    def on_ready(self) -> None:
        gc.freeze()  # a full collection of what the imports made would hold up a key for 30 ms
        gc.enable()

    def run_to_end(self) -> int:
        """The exit status. A fault is raised, once the terminal is restored."""
        self.run()
        if fault := self._exception:
            raise fault.error if isinstance(fault, WorkerFailed) else fault
        return self.return_code or 0

    def _fatal_error(self) -> None:
        self.panic()  # Textual would print a traceback with every local variable, keys included
