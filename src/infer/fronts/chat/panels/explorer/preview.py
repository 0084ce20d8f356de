"""A file's lines, highlighted a stretch at a time as they come into sight."""

import os
from pathlib import Path

from rich.style import Style
from rich.syntax import Syntax
from rich.text import Span, Text

from infer.core.errors import InferError
from infer.fronts.chat.panels.pager import one_line
from infer.host.editing.disk import explained, open_file
from infer.host.editing.encoding import declared_encoding, plain
from infer.host.files.attachments import MAX_TEXT

STRETCH = 250  # lines
MAX_HIGHLIGHTED = 30_000  # characters in a stretch


class Preview:
    def __init__(self, path: Path, theme: str) -> None:
        if not os.path.isfile(path):
            raise InferError("Not a regular file: there is nothing to show.")
        with explained("read", path.name), open_file(os.path.realpath(path)) as file:
            data = file.read(MAX_TEXT)
            self.is_cut = bool(file.read(1))
        if not (encoding := declared_encoding(data)):
            raise InferError("A binary file.")
        text = data.removeprefix(encoding.bom).decode(encoding.codec, "replace")
        self.lines = plain(text).removesuffix("\n").split("\n")
        self._syntax = Syntax("", Syntax.guess_lexer(path.name), theme=theme)
        self._stretches = {0: self._highlight(0)}

    def draw(self, index: int, gutter: str | Style = "dim") -> Text:
        stretch, offset = divmod(index, STRETCH)
        if stretch not in self._stretches:
            self._stretches[stretch] = self._highlight(stretch)
        number = f"{index + 1:>{len(str(len(self.lines)))}} "
        return Text.assemble((number, gutter), self._stretches[stretch][offset])

    def _highlight(self, stretch: int) -> list[Text]:
        code = "".join(f"{one_line(line)}\n" for line in self.lines[stretch * STRETCH : (stretch + 1) * STRETCH])
        spans = self._syntax.highlight(code).spans if len(code) <= MAX_HIGHLIGHTED else []
        # The colours of the letters alone: the background is the theme's, or the selection's.
        inks = [Span(start, end, Style(color=style.color)) for start, end, style in spans if isinstance(style, Style)]
        return list(Text(code, spans=inks).split("\n", allow_blank=True))
