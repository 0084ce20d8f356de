"""Markdown and buttons as WhatsApp's messages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from telegramify_markdown import utf16_len

from infer.core.channels import Button
from infer.core.messages import Json
from infer.host.channels.markup import MAX_CAPTION, MAX_TEXT, Part, cut_to, parts_of

MARKS = {"bold": "*", "italic": "_", "strikethrough": "~", "code": "`", "pre": "```"}
MAX_BUTTONS, MAX_LABEL = 3, 20
MAX_ROWS, MAX_TITLE, MAX_DESCRIPTION = 10, 24, 72


def messages_for(markdown: str, buttons: Sequence[Button]) -> list[Json]:
    texts = [text for part in parts_of(markdown) for text in _fitted(part)]
    body = texts.pop() if buttons and texts and utf16_len(texts[-1]) <= MAX_CAPTION else "Choose:"
    messages: list[Json] = [{"type": "text", "text": {"body": text, "preview_url": False}} for text in texts]
    for start in range(0, len(buttons), MAX_ROWS):
        choice = _choice(buttons[start : start + MAX_ROWS]) | {"body": {"text": "Or:" if start else body}}
        messages.append({"type": "interactive", "interactive": choice})
    return messages


def _choice(buttons: Sequence[Button]) -> Json:
    """Buttons where their labels fit and differ, and otherwise a list."""
    labels = {label for label, _ in buttons if utf16_len(label) <= MAX_LABEL}
    if len(labels) == len(buttons) <= MAX_BUTTONS:
        replies = [{"type": "reply", "reply": {"id": value, "title": label}} for label, value in buttons]
        return {"type": "button", "action": {"buttons": replies}}
    rows = [
        {"id": value, "title": cut_to(label, MAX_TITLE)}
        | ({"description": cut_to(label, MAX_DESCRIPTION)} if utf16_len(label) > MAX_TITLE else {})
        for label, value in buttons
    ]
    return {"type": "list", "action": {"button": "Choose", "sections": [{"rows": rows}]}}


def _fitted(part: Part) -> Iterator[str]:
    """Marks and addresses take room, which entities do not."""
    text, length = _marked(part), utf16_len(part.text)
    if utf16_len(text) <= MAX_TEXT or length <= 2:
        yield cut_to(text, MAX_TEXT)
        return
    for smaller in part.split(length * 3 // 4):
        yield from _fitted(smaller)


def _marked(part: Part) -> str:
    units = part.text.encode("utf-16-le")
    opening: defaultdict[int, str] = defaultdict(str)
    closing: defaultdict[int, str] = defaultdict(str)
    for entity in sorted(part.entities, key=lambda entity: -entity.length):
        start, end = 2 * entity.offset, 2 * (entity.offset + entity.length)
        mark = MARKS.get(entity.type, "")
        address = f" ({entity.url})" if entity.url not in (None, units[start:end].decode("utf-16-le")) else ""
        opening[start] += mark
        closing[end] = mark + address + closing[end]
    for place in sorted(opening.keys() | closing.keys(), reverse=True):
        units = units[:place] + (closing[place] + opening[place]).encode("utf-16-le") + units[place:]
    return units.decode("utf-16-le")
