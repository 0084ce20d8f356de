"""The tree beside the chosen file, whose lines can be selected and annotated."""

from asyncio import to_thread
from collections.abc import Callable
from functools import partial

from rich.text import Text
from textual import events

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.fronts.chat.input.completions import mention
from infer.fronts.chat.panels.explorer.preview import Preview
from infer.fronts.chat.panels.explorer.quotes import Quote
from infer.fronts.chat.panels.explorer.tree import Entry, entries
from infer.fronts.chat.panels.pager import Pager, Row, one_line
from infer.fronts.chat.panels.two_panes import TwoPanes
from infer.host.files.finder import best_matches, list_files
from infer.host.text.wording import counted

MAX_FOUND = 200
FAR = 1 << 30
STEPS = {"up": -1, "k": -1, "down": 1, "j": 1, "home": -FAR, "g": -FAR, "end": FAR, "G": FAR}
PAGES = {"pageup": -1, "pagedown": 1}
LEAVE = ("escape", "ctrl+c")
HINTS = {
    "tree": "↑↓ move, ←→ fold, enter to prompt, / find, s select lines, . hidden, v edit, esc close",
    "find": "↑↓ move, enter choose, esc back",
    "lines": "↑↓ move, s start/drop range, a annotate, x remove, enter to prompt, v edit, esc files",
    "note": "enter keep, esc back",
}


class Explorer(TwoPanes):
    def __init__(self, settings: Settings, put: Callable[[str], None]) -> None:
        super().__init__(settings)
        self._put, self._root = put, settings.workspace
        self._mode, self._typed = "tree", ""
        self._opened: set[str] = set()
        self._shows_hidden = False
        self._entries: list[Entry] = []
        self._findable: list[str] = []
        self._preview: Preview | None = None
        self._quotes: list[Quote] = []
        self._place = self._line = 0
        self._range_start: int | None = None

    @property
    def _path(self) -> str:
        return self._entries[self._place].path if self._entries else ""

    @property
    def _selected(self) -> range:
        ends = self._line, self._line if self._range_start is None else self._range_start
        return range(min(ends), max(ends) + 1)

    def on_mount(self) -> None:
        self.hint(HINTS["tree"])
        self.in_turn(self._list)

    def on_paste(self, paste: events.Paste) -> None:
        if self._mode in ("find", "note"):
            for letter in " ".join(paste.text.split()):
                self.in_turn(partial(self.press, letter))

    def on_pager_clicked(self, click: Pager.Clicked) -> None:
        async def choose() -> None:
            if click.pager is self.files and self._mode == "tree":
                await self._go_to(click.row)
                await self._fold(self._path not in self._opened)
            elif click.pager is self.content and self._mode == "lines":
                await self._in_lines("", click.row - self._line)
                self._show_state()

        self.in_turn(choose)

    async def press(self, key: str) -> None:
        step = STEPS.get(key, 0) + PAGES.get(key, 0) * (self.content.size.height - 1)
        modes = {"tree": self._in_tree, "find": self._in_find, "lines": self._in_lines, "note": self._in_note}
        await modes[self._mode](key, step)
        self._show_state()

    async def _in_tree(self, key: str, step: int) -> None:
        is_folder = bool(self._entries) and self._entries[self._place].is_folder
        match key:
            case "pageup" | "pagedown":
                self.content.jump(self.content.scroll_offset.y + step)
            case _ if step:
                await self._go_to(self._place + step)
            case "enter" | " " if is_folder:
                await self._fold(self._path not in self._opened)
            case "right" | "l" | "left" | "h":
                await self._fold(key in ("right", "l"))
            case "enter" if self._entries:
                self._finish()
            case "escape" | "ctrl+c" | "q":
                self._finish() if self._quotes else self.dismiss()
            case _:
                await self._use_tool(key)

    async def _in_find(self, key: str, step: int) -> None:
        if key in ("enter", *LEAVE):
            self._mode, found = "tree", self._path if key == "enter" else ""
            self._opened |= {found[:end] for end, letter in enumerate(found) if letter == "/"}
            await self._list(found)
        elif key in ("up", "down"):
            await self._go_to(self._place + step)
        else:
            self._type(key)
            await self._list()

    async def _in_lines(self, key: str, step: int) -> None:
        self._line = max(min(self._line + step, self.content.count - 1), 0)
        match key:
            case "s" | " ":
                self._range_start = self._line if self._range_start is None else None
            case "a":
                self._mode, self._typed = "note", ""
            case "x":
                self._quotes = [quote for quote in self._quotes if not self._holds(quote, self._line)]
            case "left" | "right":
                self.content.shift(20 if key == "right" else -20)
            case "enter":
                if self._range_start is not None or not self._quotes:
                    self._keep("")
                self._finish()
            case "escape" | "ctrl+c" | "q":
                self._mode = "tree"
            case "v":
                await self._use_tool(key)

    async def _in_note(self, key: str, step: int) -> None:
        if key == "enter":
            self._keep(self._typed.strip())
        if key in ("enter", *LEAVE):
            self._mode = "lines"
        self._type(key)

    async def _use_tool(self, key: str) -> None:
        if key == ".":
            self._shows_hidden = not self._shows_hidden
            await self._list(self._path)
        elif key == "/":
            self._findable = await to_thread(list_files, self._root, self._shows_hidden)
            self._mode, self._typed = "find", ""
            await self._list()
        elif key == "v":
            self.edit(self._root / self._path)
            self._mode = "tree"
            await self._list(self._path)
        elif key == "s" and self._preview:
            self._mode, self._line, self._range_start = "lines", self.content.scroll_offset.y, None

    def _type(self, key: str) -> None:
        self._typed = self._typed + key if len(key) == 1 else self._typed[:-1] if key == "backspace" else self._typed

    def _keep(self, note: str) -> None:
        assert self._preview
        rows, self._range_start = self._selected, None
        self._quotes.append(Quote(self._path, rows, "\n".join(self._preview.lines[rows.start : rows.stop]), note))

    def _finish(self) -> None:
        self._put("\n".join(map(str, self._quotes)) or f"{mention(one_line(self._path))} ")
        self.dismiss()

    async def _fold(self, opens: bool) -> None:
        """Closing anything but an open folder closes the one that holds it."""
        path = self._path if opens or self._path in self._opened else self._path.rpartition("/")[0]
        if path and (not opens or self._entries[self._place].is_folder):
            self._opened = self._opened | {path} if opens else self._opened - {path}
            await self._list(path)

    async def _list(self, path: str = "") -> None:
        def read() -> list[Entry]:
            if self._mode == "find":
                return [Entry(found, found) for found in best_matches(self._typed, self._findable, MAX_FOUND)]
            return list(entries(self._root, self._opened, self._shows_hidden))

        self._entries = listed = await to_thread(read)
        folder = self.canvas.style("accent")
        self.files.border_title = Text(one_line(self._root.name))
        self.files.show(
            len(listed), lambda row: [Text(one_line(listed[row].label), folder if listed[row].is_folder else "")]
        )
        await self._go_to(next((place for place, entry in enumerate(listed) if entry.path == path), 0))

    async def _go_to(self, place: int) -> None:
        self._place, self._preview = max(min(place, len(self._entries) - 1), 0), None
        self.files.choose([self._place] if self._entries else (), reveal=self._place)
        title = one_line(self._path)
        if not self._entries or self._entries[self._place].is_folder:
            self.content.remark("" if self._entries else "No files.")
        else:
            try:
                self._preview = preview = await to_thread(Preview, self._root / self._path, self.canvas.code_theme)
            except InferError as error:
                self.content.remark(one_line(str(error)))
            else:
                title += " (its beginning)" * preview.is_cut
                self.content.show(len(preview.lines), lambda row: self._draw(preview, row))
        self.content.border_title = Text(title)
        self.content.jump(0)

    def _draw(self, preview: Preview, row: int) -> Row:
        is_quoted = any(self._holds(quote, row) for quote in self._quotes)
        return [preview.draw(row, self.canvas.style("warning") + self.canvas.style("reverse") if is_quoted else "dim")]

    def _holds(self, quote: Quote, row: int) -> bool:
        return quote.path == self._path and row in quote.rows

    def _show_state(self) -> None:
        self.hint(HINTS[self._mode])
        selects = self._mode in ("lines", "note")
        self.content.choose(self._selected if selects else (), reveal=self._line if selects else None)
        if self._mode in ("find", "note"):
            self.say(f"{self._mode.title()}: {self._typed}▏")
        else:
            count = len(self._quotes)
            self.say(f"{counted(count, 'range')} for the prompt" if count else "", "warning")
