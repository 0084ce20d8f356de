"""Markdown for the transcript, cut into pieces so that a streaming reply redraws only its last lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, TableElement
from rich.syntax import Syntax
from rich.table import Table

FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
ITEM = re.compile(r"([-*+]|\d+[.)]) ")
LONGEST_PIECE = 6  # lines


class Piece(NamedTuple):
    source: str
    continues: bool  # whether it is the rest of the code or list before it


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Syntax(
            str(self.text).removesuffix("\n"), self.lexer_name, theme=self.theme, word_wrap=True, padding=(0, 1)
        )


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                table.show_edge = False  # which is drawn as empty lines
            yield table


class ChatMarkdown(Markdown):
    elements = Markdown.elements | {"table_open": _Table, "fence": _Code, "code_block": _Code, "heading_open": _Heading}

    def __init__(self, source: str, code_theme: str) -> None:
        super().__init__(source, code_theme, hyperlinks=False)  # a link shows where it leads
        for token in self.parsed:
            for each in (token, *(token.children or ())):
                if each.type.startswith("html_"):  # Rich would drop it, and with it `List<T>`
                    each.type = "text" if each.type == "html_inline" else "code_block"


def pieces(text: str) -> Iterator[Piece]:
    """All but the last stay the same as the text grows."""
    lines: list[str] = []
    fence, continues = "", False
    for line in text.split("\n"):
        is_long = len(lines) >= LONGEST_PIECE
        if fence and is_long and not _closes(fence, line):
            yield Piece("\n".join(lines), continues)
            lines, continues = [fence], True
        elif not fence and line[:1].strip() and lines and (not lines[-1].strip() or (is_long and ITEM.match(line))):
            yield Piece("\n".join(lines), continues)
            lines, continues = [], bool(lines[-1].strip())
        if fence and _closes(fence, line):
            fence = ""
        elif not fence and FENCE.match(line):
            fence = line
        lines.append(line)
    yield Piece("\n".join(lines), continues)


def _closes(fence: str, line: str) -> bool:
    mark = FENCE.match(fence)
    return bool(mark and line.strip().startswith(mark[1]) and not line.strip().strip(mark[1][0]))
