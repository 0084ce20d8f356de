"""From Rich renderables to the lines of the transcript, in the theme's colours."""

from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from rich.theme import Theme as Styles
from textual.strip import Strip
from textual.theme import Theme

from infer.host.terminal import harmless, spelled_out

DIFF_STYLES = {"+": "good", "-": "bad", "@": "accent"}
GUTTER = 2


class Canvas:
    def __init__(self, width: int, theme: Theme, unfolded: frozenset[str] = frozenset()) -> None:
        self.width = max(width, 10)
        self.unfolded = unfolded  # the kinds of block that show all they have
        self.code_theme = "github-dark" if theme.dark else "friendly"
        colours = theme.to_color_system().generate()
        accent, good, bad, warning = (
            colours[f"text-{name}"][:7] for name in ("primary", "success", "error", "warning")
        )
        styles = {"accent": accent, "good": good, "bad": bad, "warning": warning, "muted": "dim"}
        styles |= {"prompt": f"bold on {colours['surface'][:7]}", "markdown.code": warning, "markdown.hr": "dim"}
        styles |= {f"markdown.h{level}": f"bold {accent}" for level in range(1, 7)}
        styles |= {
            f"markdown.{name}": accent for name in ("item.bullet", "item.number", "link", "link_url", "table.header")
        }
        styles |= {"markdown.block_quote": "italic", "markdown.table.border": "dim"}
        self._console = Console(width=self.width, theme=Styles(styles), color_system="truecolor", force_terminal=True)

    def draw(self, content: RenderableType, mark: str = "", mark_style: str = "", fill: str = "") -> list[Strip]:
        """`mark` stands in the gutter of the first line, and the style `fill` reaches the right edge."""
        ground = self.style(fill)
        options = self._console.options.update(width=self.width - GUTTER)
        lines = self._console.render_lines(content, options, style=ground, pad=bool(fill))
        gutters = [Segment(mark.ljust(GUTTER), ground + self.style(mark_style))] + [
            Segment(" " * GUTTER, ground)
        ] * len(lines)
        return [
            Strip([gutter, *(Segment(harmless(text), style or Style.null()) for text, style, _ in line)])
            for gutter, line in zip(gutters, lines, strict=False)
        ]

    def style(self, name: str) -> Style:
        return self._console.get_style(name) if name else Style.null()

    def diff(self, text: str) -> Text:
        lines = (Text(line, self.style(DIFF_STYLES.get(line[:1], ""))) for line in spelled_out(text).split("\n"))
        return Text("\n").join(lines)


def plain(text: str, style: str = "") -> Text:
    return Text(harmless(text), style)
