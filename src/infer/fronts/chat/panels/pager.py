"""A list of rows of any length. Only those in sight are drawn."""

from collections.abc import Callable, Container, Sequence

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from infer.host.terminal import spelled_out

MAX_COLUMNS = 1000

Row = Sequence[Text]  # its cells share the width equally


class Pager(ScrollView, can_focus=False):
    COMPONENT_CLASSES = {"pager--chosen"}  # noqa: RUF012
    DEFAULT_CSS = """
    Pager {
        overflow: hidden auto;
        background: $background;
        scrollbar-size-vertical: 1;
        scrollbar-background: $background;
        scrollbar-color: $panel;
        & > .pager--chosen { background: $primary 22%; }
    }
    """

    class Clicked(Message):
        def __init__(self, pager: "Pager", row: int) -> None:
            super().__init__()
            self.pager, self.row = pager, row

    def __init__(self, name: str) -> None:
        super().__init__(id=name)
        self.count = 0
        self._row: Callable[[int], Row] = lambda _: ()
        self._chosen: Container[int] = ()
        self._shift = 0

    def show(self, count: int, row: Callable[[int], Row]) -> None:
        self.count, self._row, self._chosen, self._shift = count, row, (), 0
        self.virtual_size = Size(1, count)
        self.refresh()

    def remark(self, text: str) -> None:
        lines = Text(text, "dim").wrap(self.app.console, max(self.size.width - 1, 20))
        self.show(len(lines), lambda number: [lines[number]])

    def choose(self, rows: Container[int], reveal: int | None = None) -> None:
        self._chosen = rows
        if reveal is not None:
            self.scroll_to_region(Region(0, max(reveal - 1, 0), 1, 3), animate=False, immediate=True, force=True)
        self.refresh()

    def jump(self, row: int) -> None:
        self.scroll_to(y=row, animate=False, force=True)

    def shift(self, columns: int) -> None:
        self._shift = min(max(self._shift + columns, 0), MAX_COLUMNS)
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        if (place := event.get_content_offset(self)) is not None and place.y + self.scroll_offset.y < self.count:
            self.post_message(self.Clicked(self, place.y + self.scroll_offset.y))

    def render_line(self, y: int) -> Strip:
        number, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        ground = self.rich_style
        if number in self._chosen:
            ground += Style(bgcolor=self.get_component_rich_style("pager--chosen").bgcolor)
        cells = self._row(number) if number < self.count else ()
        strips = (self._cell(cell, width // len(cells), ground) for cell in cells)
        return Strip.join(strips).adjust_cell_length(width, ground)

    def _cell(self, text: Text, width: int, ground: Style) -> Strip:
        segments = Segment.apply_style(
            text.render(self.app.console), ground + self.app.console.get_style(text.style or "none")
        )
        return (
            Strip([*segments])
            .crop_extend(self._shift, self._shift + width - 1, ground)
            .adjust_cell_length(width, ground)
        )


def one_line(text: str) -> str:
    """A name or a file's line as it can be shown: odd bytes and control codes are spelled out."""
    text = text[:MAX_COLUMNS].encode(errors="surrogateescape").decode(errors="backslashreplace")
    return spelled_out(text).replace("\n", "\\n").expandtabs(4)
