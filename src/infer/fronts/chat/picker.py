"""A list to choose from. Typing filters it, and only the rows in view are drawn."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice, zip_longest
from typing import Any, ClassVar, NamedTuple

from rich.cells import cell_len
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Static

from infer.core.errors import describe
from infer.host.terminal import harmless

MOST_IN_VIEW = 20
FRAME_LINES = 7  # of the box, around the rows
FIRST_BATCH = 100
LONGEST_CELL = 300
WIDEST_DETAIL = 34


class Row(NamedTuple):
    value: Any
    cells: tuple[str, ...]  # a name, which takes the room that the details after it leave
    tabs: tuple[str, ...] = ()  # those that list it; with none, all do
    current: bool = False  # it is marked, and the cursor starts on it
    words: str = ""  # by which it is found too


class Key(NamedTuple):
    """Something else to do with the highlighted value."""

    key: str
    hint: str
    run: Callable[[Any], object]


class Dialog(ModalScreen[Any]):
    """A box over the chat. Esc dismisses it with None."""

    DEFAULT_CSS = """
    Dialog {
        align: center top;
        background: $background 60%;
        #box {
            width: 100%; max-width: 110; height: auto; margin: 1 1 0 1; padding: 0 1;
            border: round $primary; border-title-style: bold; border-title-color: $text-primary;
            background: $background;
        }
        Input, Input:focus { background: $background; background-tint: transparent; margin-bottom: 1; }
        #hints { color: $text-muted; margin-top: 1; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c", "dismiss(None)", priority=True)]

    def box(self, title: str, *widgets: Widget, hints: Iterable[str]) -> Vertical:
        box = Vertical(*widgets, Static(" · ".join(hints), id="hints", markup=False), id="box")
        box.border_title = Content(_one_line(title))
        return box


class Rows(Widget):
    DEFAULT_CSS = "Rows { text-wrap: nowrap; text-overflow: ellipsis; }"

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[Row] = []
        self.widths: list[int] = []
        self.cursor = self.top = 0

    def render(self) -> Content:
        self.top = max(min(self.top, self.cursor), self.cursor - self.size.height + 1, 0)
        in_view = self.shown[self.top : self.top + self.size.height]
        return Content("\n").join(self._line(row, n == self.cursor) for n, row in enumerate(in_view, self.top))

    def _line(self, row: Row, is_highlighted: bool) -> Content:
        name, *details = (Content(_one_line(cell)) for cell in row.cells)
        room = max(self.size.width - 2 - sum(width + 2 for width in self.widths if width), 20)
        line = (name + " ✓" * row.current).truncate(room, ellipsis=True, pad=True)
        for detail, width in zip(details, self.widths, strict=False):
            if width:
                line += ("  " + detail.truncate(width, ellipsis=True, pad=True)).stylize("$foreground 65%")
        return ("› " + line).stylize("bold $text-primary on $primary 15%") if is_highlighted else "  " + line


class Picker(Dialog):
    """Dismissed with the chosen row's value. `rows` runs on a thread of its own, and what it raises is shown."""

    DEFAULT_CSS = """
    Picker #tabs, Picker #lack { color: $text-muted; }
    Picker #note { margin-bottom: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,ctrl+p", "move(-1)", priority=True),
        Binding("down,ctrl+n", "move(1)", priority=True),
        Binding("pageup", "move(-10)", priority=True),
        Binding("pagedown", "move(10)", priority=True),
        Binding("tab", "turn(1)", priority=True),
        Binding("shift+tab", "turn(-1)", priority=True),
        Binding("enter", "choose", priority=True),
    ]

    class Loaded(Message):
        def __init__(self, rows: list[Row], failure: str = "") -> None:
            super().__init__()
            self.rows, self.failure = rows, failure

    def __init__(
        self,
        title: str,
        rows: Callable[[], Iterable[Row]],
        *,
        tabs: Sequence[str] = (),
        keys: Sequence[Key] = (),
        on_highlight: Callable[[Any], object] = lambda value: None,
        verb: str = "choose",
        note: str = "",
        empty: str = "Nothing here.",
    ) -> None:
        super().__init__()
        self._heading, self._source, self._tabs, self._keys = title, rows, tabs, keys
        self._on_highlight, self._verb, self._empty = on_highlight, verb, empty
        self._tab = 0
        self._all: list[Row] | None = None
        self._list, self._tab_line, self._lack = Rows(), Static(id="tabs"), Static(id="lack")
        self._tab_line.display = bool(tabs)
        self._note = Static(Content(harmless(note)), id="note")
        self._note.display = bool(note)
        self._filter = Input(placeholder="Type to filter", compact=True)
        self._filter.cursor_blink = False
        for number, key in enumerate(keys):
            self._bindings.bind(key.key, f"use_key({number})", priority=True)

    @property
    def highlighted(self) -> Row | None:
        return self._list.shown[self._list.cursor] if self._list.shown else None

    def compose(self) -> ComposeResult:
        others = (f"{key.key.title().replace('+', '-')} {key.hint}" for key in self._keys)
        hints = [f"Enter {self._verb}", *others, *["Tab next list"] * bool(self._tabs), "Esc close"]
        yield self.box(self._heading, self._note, self._tab_line, self._filter, self._list, self._lack, hints=hints)

    def on_mount(self) -> None:
        self._narrow()
        self.reload()

    def reload(self) -> None:
        """Ask for the rows again. The cursor stays on its value."""
        threading.Thread(target=self._load, daemon=True).start()

    def _load(self) -> None:
        try:
            rows = iter(self._source())
            first = list(islice(rows, FIRST_BATCH))
            if self._all is None and len(first) == FIRST_BATCH:
                self.post_message(self.Loaded(first))
            self.post_message(self.Loaded([*first, *rows]))
        except Exception as error:  # unreported, it would leave the list looking for ever
            self.post_message(self.Loaded([], describe(error)))

    def on_picker_loaded(self, loaded: Loaded) -> None:
        self._all, self._empty = loaded.rows, loaded.failure or self._empty
        columns = zip_longest(*(row.cells[1:] for row in loaded.rows), fillvalue="")
        self._list.widths = [min(max(map(cell_len, set(column))), WIDEST_DETAIL) for column in columns]
        self._narrow(keep=self.highlighted)

    def on_input_changed(self) -> None:
        self._narrow()

    def on_resize(self) -> None:
        room = self.size.height - FRAME_LINES - bool(self._tabs) - self._note.outer_size.height - self._note.display
        self._list.styles.height = min(len(self._list.shown), max(room, 1), MOST_IN_VIEW)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)

    def on_click(self, click: events.Click) -> None:
        if self._list.region.contains_point(click.screen_offset):
            self._go_to(self._list.top + click.screen_y - self._list.region.y)
            self.action_choose()

    def action_move(self, rows: int) -> None:
        self._go_to(self._list.cursor + rows)

    def action_turn(self, tabs: int) -> None:
        self._tab = (self._tab + tabs) % max(len(self._tabs), 1)
        self._narrow(keep=self.highlighted)

    def action_choose(self) -> None:
        self._narrow(keep=self.highlighted)  # Enter may overtake the news of what was typed before it
        if self.highlighted and self.is_active:
            self.take(self.highlighted.value)

    def take(self, value: Any) -> None:
        self.dismiss(value)

    def action_use_key(self, number: int) -> None:
        if self.highlighted:
            self._keys[number].run(self.highlighted.value)

    def _narrow(self, keep: Row | None = None) -> None:
        shown = self._all or []
        if self._tabs:
            shown = [row for row in shown if not row.tabs or self._tabs[self._tab] in row.tabs]
        if words := self._filter.value.lower().split():
            texts = (" ".join((*row.cells, row.words)).lower() for row in shown)
            shown = [row for row, text in zip(shown, texts, strict=True) if all(map(text.__contains__, words))]
        self._list.shown, self._list.top = shown, self._list.top if keep else 0
        wanted = (row.value == keep.value if keep else row.current and not words for row in shown)
        self._go_to(next((n for n, is_wanted in enumerate(wanted) if is_wanted), 0))
        self._caption()
        self.on_resize()

    def _go_to(self, index: int) -> None:
        self._list.cursor = max(min(index, len(self._list.shown) - 1), 0)
        self._list.refresh()
        self.query_one("#box").border_subtitle = f"{self._list.cursor + bool(self.highlighted)}/{len(self._list.shown)}"
        if self.highlighted:
            self._on_highlight(self.highlighted.value)

    def _caption(self) -> None:
        tabs = (Content.styled(f" {tab} ", "bold reverse" * (n == self._tab)) for n, tab in enumerate(self._tabs))
        self._tab_line.update(Content("").join(tabs))
        lack = "Looking…" if self._all is None else "Nothing matches." if self._filter.value else self._empty
        self._lack.update(Content(harmless(lack)))
        self._lack.display = not self._list.shown


def choose(app: App[Any], question: str, note: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """Do what the chosen answer stands for. A stray Enter takes the first."""

    def act(answer: str | None) -> None:
        if answer:
            answers[answer]()

    app.push_screen(Picker(question, lambda: (Row(answer, (answer,)) for answer in answers), note=note), act)


def _one_line(text: str) -> str:
    return " ".join(harmless(text[:LONGEST_CELL]).split())
