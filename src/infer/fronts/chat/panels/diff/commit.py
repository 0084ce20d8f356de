"""Typing a commit's message. It is kept until the commit succeeds."""

import os
import zlib
from asyncio import to_thread

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Static, TextArea

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.fronts.chat.canvas import Canvas, plain
from infer.fronts.chat.panels.diff.rows import draw_entry
from infer.fronts.chat.panels.two_panes import KeyHints
from infer.host.files import write_private
from infer.host.git.changes import Change, Changes

MAX_LISTED = 200
MAX_OUTPUT = 20_000


class Commit(Screen[str | None]):
    AUTO_FOCUS = "TextArea"
    BINDINGS = [  # noqa: RUF012
        Binding("enter", "commit", priority=True),
        Binding("alt+enter,shift+enter,ctrl+j", "new_line", priority=True),
        Binding("escape,ctrl+c", "back", priority=True),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
    ]
    DEFAULT_CSS = """
    Commit {
        & > * { padding: 0 1; border-top: solid $panel; border-title-color: $text-primary; }
        #message { height: auto; min-height: 3; max-height: 40%; padding: 0 1; background: $background; }
        VerticalScroll { height: 1fr; scrollbar-size-vertical: 1; }
        #hints { color: $text-muted; }
    }
    """

    def __init__(self, settings: Settings, changes: Changes, listed: list[Change]) -> None:
        super().__init__()
        self._changes, self._staged = changes, [change for change in listed if change.area == "Staged"]
        self._draft = settings.home / f".infer/drafts/commit-{zlib.crc32(os.fsencode(changes.root)):08x}"
        draft = self._draft.read_text("utf-8", "replace") if self._draft.is_file() else ""
        self._message = TextArea(draft, id="message", compact=True, highlight_cursor_line=False)
        self._message.placeholder, self._message.cursor_blink = "What changed, and why", False
        self._output = Static()
        self._below = VerticalScroll(self._output, can_focus=False)

    def compose(self) -> ComposeResult:
        canvas = Canvas(0, self.app.current_theme)
        files = Text("\n").join(draw_entry(change, canvas) for change in self._staged[:MAX_LISTED])
        self._show(f"Commit: {len(self._staged)} staged", files or Text("Nothing is staged. Go back and press a."))
        self._message.move_cursor(self._message.document.end)
        yield self._message
        yield self._below
        yield Static(KeyHints("enter commit, ctrl+j new line, esc back", canvas), id="hints")

    def action_new_line(self) -> None:
        if not self._message.read_only:
            self._message.insert("\n")

    def action_page(self, pages: int) -> None:
        self._below.scroll_relative(y=pages * self._below.size.height, animate=False)

    def action_back(self) -> None:
        if self._message.read_only:
            self._changes.stop()
            return
        try:
            write_private(self._draft, self._message.text)
        except OSError as error:
            self.notify(f"The message could not be kept: {error.strerror}.", markup=False)
        self.dismiss(None)

    def action_commit(self) -> None:
        if self._message.text.strip() and not self._message.read_only:
            self._message.read_only = True
            self._show("Committing", Text("Waiting for git and its hooks. Esc stops them.", "dim"))
            self.run_worker(self._commit(self._message.text))

    async def _commit(self, message: str) -> None:
        try:
            write_private(self._draft, message)
            summary = await to_thread(self._changes.commit, message)
        except (InferError, OSError) as error:
            self._message.read_only = False
            self._show("Not committed. Your message is kept", plain(str(error)[-MAX_OUTPUT:]))
        else:
            self._draft.unlink(missing_ok=True)
            self.dismiss(summary)

    def _show(self, title: str, text: Text) -> None:
        self._below.border_title = title
        self._output.update(text)
