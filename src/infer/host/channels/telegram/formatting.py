"""Markdown as Telegram's text and entities, which need no escaping. Lengths are in UTF-16 units."""

from typing import NamedTuple

from telegram import MessageEntity
from telegramify_markdown import convert, split_entities

MAX_TEXT = 4096
MAX_CAPTION = 1024


class Part(NamedTuple):
    text: str
    entities: list[MessageEntity]


def parts_of(markdown: str) -> list[Part]:
    """One for each message. An entity that spans a cut goes on in the next part."""
    markdown = markdown.encode(errors="replace").decode()
    parts = split_entities(*convert(markdown), MAX_TEXT) or split_entities(markdown, [], MAX_TEXT)
    return [Part(text, [MessageEntity(**each.to_dict()) for each in entities]) for text, entities in parts]


def clipped(text: str, limit: int) -> str:
    units = text.encode("utf-16-le", errors="replace")
    cut = units[: 2 * (limit - 1)].decode("utf-16-le", errors="ignore")
    return units.decode("utf-16-le") if len(units) <= 2 * limit else f"{cut}…"
