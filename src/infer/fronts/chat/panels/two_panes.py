"""A screen with files on one side and the chosen file on the other."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.screen import Screen
from textual.widgets import Static

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.fronts.chat.canvas import Canvas
from infer.fronts.chat.panels.pager import Pager, one_line
from infer.fronts.chat.suspending import with_terminal
from infer.host.terminal.editor import edit_file


class TwoPanes(Screen[None]):
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (72, "wide")]  # noqa: RUF012
    DEFAULT_CSS = """
    TwoPanes {
        #panes { layout: horizontal; height: 1fr; }
        Pager { height: 1fr; padding-left: 1; border-top: solid $panel; border-title-color: $text-primary; }
        #files { width: 32%; max-width: 48; }
        #content { width: 1fr; }
        &.narrow #panes { layout: vertical; }
        &.narrow #files { width: 1fr; max-width: 100%; height: 35%; }
        #notice { display: none; max-height: 6; padding: 0 1; }
        #hints { padding: 0 1; border-top: solid $panel; color: $text-muted; }
    }
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.files, self.content = Pager("files"), Pager("content")
        self._notice, self._hints = Static(id="notice"), Static(id="hints")
        self._one_at_a_time = asyncio.Lock()
        self.canvas = Canvas(0, self.app.current_theme)

    def compose(self) -> ComposeResult:
        yield Container(self.files, self.content, id="panes")
        yield self._notice
        yield self._hints

    def in_turn(self, step: Callable[[], Awaitable[None]]) -> None:
        """Keys typed ahead act on what the earlier ones leave, while the screen stays alive."""

        async def run() -> None:
            async with self._one_at_a_time:
                try:
                    await step()
                except (InferError, OSError) as error:
                    self.say(str(error), "bad")

        self.run_worker(run)  # type: ignore[arg-type]

    def on_key(self, event: events.Key) -> None:
        """Keys that were meant for a screen on top of this one are dropped."""

        async def press() -> None:
            if self.is_active:
                await self.press(event.character if event.is_printable and event.character else event.key)

        event.stop()
        self.in_turn(press)

    async def press(self, key: str) -> None:
        raise NotImplementedError

    def say(self, text: str = "", style: str = "") -> None:
        self._notice.update(Text("\n".join(map(one_line, text.split("\n"))), self.canvas.style(style)))
        self._notice.display = bool(text)

    def hint(self, hints: str) -> None:
        self._hints.update(KeyHints(hints, self.canvas))

    def edit(self, path: Path) -> None:
        if not path.is_file():
            raise InferError("Only a regular file can be edited.")
        with_terminal(self.app, lambda: edit_file(path, self.settings.env))


class KeyHints:
    """From "a stage, esc close". A line never breaks inside a hint."""

    def __init__(self, hints: str, canvas: Canvas) -> None:
        pairs = (hint.partition(" ") for hint in hints.split(", "))
        self._hints = [Text.assemble((key, canvas.style("accent")), gap, does) for key, gap, does in pairs]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        line = self._hints[0]
        for hint in self._hints[1:]:
            longer = Text.assemble(line, "  ", hint)
            if longer.cell_len > options.max_width:
                yield line
            line = hint if longer.cell_len > options.max_width else longer
        yield line
