"""The conversation on screen. Only lines in view are painted, and old blocks are drawn when one scrolls to them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from rich.cells import cell_len
from rich.style import Style
from textual import events
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.selection import Selection
from textual.strip import Strip

from infer.fronts.chat.blocks import BLANK, Block
from infer.fronts.chat.canvas import GUTTER, Canvas


class Transcript(ScrollView, can_focus=False):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self.unfolded = frozenset[str]()
        self._earlier: Iterator[Block] = iter(())  # the latest first
        self._drawn: dict[Block, list[Strip]] = {}
        self._lines: list[Strip] = []
        self._painted: dict[int, tuple[Strip, Strip]] = {}  # by number: a line in view, and how it looks there
        self._starts: list[int] = []  # each block's first line
        self._canvas: Canvas | None = None

    @property
    def canvas(self) -> Canvas:
        self._canvas = self._canvas or Canvas(self.size.width - 1, self.app.current_theme, self.unfolded)
        return self._canvas

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda theme: self.draw_again())
        self.anchor()

    def begin(self, latest_first: Iterable[Block]) -> None:
        self.blocks, self._earlier = [], iter(latest_first)
        self.anchor()
        self.draw_again()

    def add(self, block: Block) -> None:
        self.blocks.append(block)

    def drop(self, block: Block) -> None:
        if block in self.blocks:
            self.blocks.remove(block)
        self._drawn.pop(block, None)

    def touch(self, block: Block) -> None:
        self._drawn.pop(block, None)

    def unfold(self, kind: str) -> None:
        self.unfolded ^= {kind}
        self.draw_again()

    def draw_again(self) -> None:
        self._canvas = None
        self._drawn.clear()
        self._painted.clear()
        # Whatever is far out of view is drawn when it is needed again.
        kept = max(len(self.blocks) - 2 * self.size.height, 0) if self.is_vertical_scroll_end else 0
        self._earlier = _then(self.blocks[:kept][::-1], self._earlier)
        del self.blocks[:kept]
        self.update_lines()

    def update_lines(self) -> None:
        """Call this after a batch of changes."""
        if not self.size.width:
            return
        self._lay_out()
        while len(self._lines) < 2 * self.size.height and self._take_earlier():
            self._lay_out()
        self.virtual_size = Size(0, len(self._lines))
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Textual would filter every line anew whenever the view moves, which takes longer than a key may wait."""
        known, in_view = self._painted, crop.translate(self.scroll_offset).line_range
        if crop.height >= self.size.height:
            self._painted = {}
        for y in in_view:
            line = self._lines[y] if 0 <= y < len(self._lines) else BLANK
            self._painted[y] = known[y] if y in known and known[y][0] is line else (line, self._paint(line, y))
        return [self._painted[y][1].crop(crop.x, crop.right) for y in in_view]

    def render_line(self, y: int) -> Strip:
        """Textual reads from this which character the mouse is on."""
        return self.render_lines(Region(0, y, self.size.width, 1))[0]

    def _paint(self, line: Strip, y: int) -> Strip:
        if (selection := self.text_selection) and (span := selection.get_span(y)):
            cuts = [_cells(line, span[0]), line.cell_length if span[1] < 0 else _cells(line, span[1])]
            ground = self.screen.get_component_rich_style("screen--selection").bgcolor
            style = Style(bgcolor=ground)  # its foreground is "transparent", which Rich draws as the ground
            chosen = Strip([each._replace(style=style) for each in line.crop(*cuts)])
            line = Strip.join([line.crop(0, cuts[0]), chosen, line.crop(cuts[1], line.cell_length)])
        line = line.crop_extend(0, self.size.width, Style.null()).apply_style(self.rich_style)
        for each in self.get_line_filters():
            line = line.apply_filter(each, self.background_colors[1])
        return line.apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        """Without the gutter and the margin that the lines share, so that code can be pasted as it is."""
        spans = [
            (" " * GUTTER + line.text[GUTTER:].rstrip(), *span)
            for y, line in enumerate(self._lines)
            if (span := selection.get_span(y))
        ]
        margin = min((len(text) - len(text.lstrip()) for text, _, _ in spans if text.strip()), default=GUTTER)
        return "\n".join(text[max(start, margin) : None if end < 0 else end] for text, start, end in spans), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        self._painted.clear()
        self.refresh()

    def on_resize(self) -> None:
        if self._canvas and self._canvas.width == self.size.width - 1:
            self.update_lines()
        else:
            self.draw_again()

    def on_click(self, event: events.Click) -> None:
        y = event.y + self.scroll_offset.y
        if y < len(self._lines) and not self.text_selection:
            block = self.blocks[bisect_right(self._starts, y) - 1]
            block.flipped = not block.flipped
            self.touch(block)
            self.update_lines()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value < min(old_value, self.size.height):
            self.call_later(self._reach_back)

    def _reach_back(self) -> None:
        before = len(self._lines)
        while len(self._lines) < before + 2 * self.size.height and self._take_earlier():
            self._lay_out()
        if added := len(self._lines) - before:
            self.virtual_size = Size(0, len(self._lines))
            self.scroll_to(y=self.scroll_y + added, animate=False, immediate=True)

    def _take_earlier(self) -> bool:
        taken = list(islice(self._earlier, 4))
        self.blocks[:0] = reversed(taken)
        return bool(taken)

    def _lay_out(self) -> None:
        self._lines, self._starts, last = [], [], ""
        for block in self.blocks:
            if block not in self._drawn:
                self._drawn[block] = block.draw(self.canvas)
            if not (last == block.kind == "call" and self._starts[-1] == len(self._lines) - 1):
                self._lines.append(BLANK)
            self._starts.append(len(self._lines) if self._starts else 0)
            self._lines += self._drawn[block]
            last = block.kind


def _then(first: list[Block], rest: Iterator[Block]) -> Iterator[Block]:
    return chain(first, rest) if first else rest


def _cells(line: Strip, characters: int) -> int:
    return cell_len(line.text[:characters])
