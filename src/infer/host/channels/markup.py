"""Markdown as plain text and entities, cut to a messenger's size. Lengths are in UTF-16 units."""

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
    return Part(*convert(_with_tags_as_text(markdown))).split(MAX_TEXT) or Part(markdown, []).split(MAX_TEXT)


def clipped(text: str, limit: int) -> str:
    units = text.encode("utf-16-le", errors="replace")
    cut = units[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore")
    return units.decode("utf-16-le") if len(units) <= 2 * limit else f"{cut}…"


def _with_tags_as_text(markdown: str) -> str:
    """The converter drops HTML, and with it half of `List<String>`. Escaping a block's tag lays bare those in it."""
    data = bytearray(markdown.encode())
    while starts := [
        data.index(b"<", span["start"])
        for event, span in events_with_range(data.decode())
        if isinstance(event, dict) and ("InlineHtml" in event or event.get("Start") == "HtmlBlock")
    ]:
        for start in reversed(starts):
            data[start:start] = b"\\"
    return data.decode()
