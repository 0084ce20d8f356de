"""Markdown as plain text and entities, cut to a messenger's size. Lengths are in UTF-16 units."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pyromark import events_with_range
from telegramify_markdown import MessageEntity, convert, split_entities

MAX_TEXT = 4096  # on Telegram and WhatsApp alike
MAX_CAPTION = 1024


class Part(NamedTuple):
    text: str
    entities: list[MessageEntity]

    def split(self, limit: int) -> list["Part"]:
        """An entity that spans a cut goes on in the next part."""
        return [Part(*each) for each in split_entities(self.text, self.entities, limit)]


def parts_of(markdown: str) -> list[Part]:
    markdown = markdown.encode(errors="replace").decode()
    return Part(*convert(_escaped(markdown))).split(MAX_TEXT) or Part(markdown, []).split(MAX_TEXT)


def cut_to(text: str, limit: int) -> str:
    units = text.encode("utf-16-le", errors="replace")
    cut = units[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore")
    return units.decode("utf-16-le") if len(units) <= 2 * limit else f"{cut}…"


def _escaped(markdown: str) -> str:
    """The converter drops HTML, and so half of `List<String>`, and takes a shell's `a || b || c` for a spoiler."""
    data = bytearray(markdown.encode())
    while places := sorted(_misread(bytes(data)), reverse=True):  # escaping a block's tag lays bare those within it
        for place in places:
            data[place:place] = b"\\"
    return data.decode()


def _misread(data: bytes) -> Iterator[int]:
    code_ends = 0
    for event, span in events_with_range(data.decode()):
        match event:
            case {"InlineHtml": _} | {"Start": "HtmlBlock"}:
                yield data.index(b"<", span["start"])
            case {"Start": {"CodeBlock": _}}:
                code_ends = span["end"]
            case {"Text": _} if span["start"] >= code_ends:
                yield from (bar.end() for bar in re.compile(rb"\|(?=\|)").finditer(data, span["start"], span["end"]))
