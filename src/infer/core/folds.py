"""What a mask or compaction note makes of the context. Notes may be edited by hand, so nothing in them is relied on."""

from collections.abc import Mapping
from typing import NamedTuple

from infer.core.messages import Message, text_of, user


class Row(NamedTuple):
    """A message of the context."""

    entry: int  # the index of the entry that it stands for
    message: Message


def folded(rows: list[Row], note: Row, named: Mapping[str, int]) -> list[Row] | None:
    """The context after the note, or None if the note leaves it alone."""
    match note.message:
        case {"note": "mask", "texts": dict(texts)}:
            return masked(rows, {named.get(name, -1): text for name, text in texts.items() if isinstance(text, str)})
        case {"note": "compaction", "keeps": list(names)} if text_of(note.message):
            return _summarised(rows, note, {named.get(str(name)) for name in names})
    return None


def steps_of(rows: list[Row]) -> list[list[Row]]:
    """Each message with the results of its calls. A step is kept or hidden whole."""
    steps: list[list[Row]] = []
    for row in rows:
        if row.message["role"] != "tool":
            steps.append([])
        steps[-1].append(row)
    return steps


def sources_of(*messages: Message) -> list[str]:
    """Where the messages' outside text came from. The key `outside` holds one source or a list."""
    marks = (mark for message in messages if (mark := message.get("outside")))
    return list(dict.fromkeys(str(each) for mark in marks for each in (mark if isinstance(mark, list) else [mark])))


def _with_text(message: Message, text: str) -> Message:
    return {key: value for key, value in message.items() if key != "images"} | {"content": text}


def masked(rows: list[Row], texts: Mapping[int, str]) -> list[Row]:
    return [
        Row(entry, _with_text(message, texts[entry]) if entry in texts and message["role"] != "assistant" else message)
        for entry, message in rows
    ]


def _summarised(rows: list[Row], note: Row, keeps: set[int | None]) -> list[Row] | None:
    """The summary stands where the last hidden step stood."""
    kept: list[Row] = []
    hidden: list[Message] = []
    place = 0
    for step in steps_of(rows):
        if step[0].entry in keeps:
            kept += step
        else:
            hidden += (row.message for row in step)
            place = len(kept)
    if not hidden:
        return None
    summary = user(text_of(note.message), hidden=True, summary=True, outside=sources_of(*hidden, note.message))
    kept.insert(place, Row(note.entry, summary))
    return kept
