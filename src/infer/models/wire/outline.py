"""The order of a reply's parts, kept so that signed reasoning goes back where it stood.

A part is {"keep": what goes back unchanged}, {"text": its length} or {"call": its position}. Texts and calls are
taken from the message, not kept here, because rules may have rewritten them since.
"""

from collections.abc import Iterator

from infer.core.messages import Call, Json, Message, calls_of


def as_replay(outline: list[Json]) -> Json:
    """Nothing for a reply of plain text and calls, which the message alone describes."""
    return {"outline": outline} if any(part.keys() - {"text", "call"} for part in outline) else {}


def parts_of(message: Message) -> list[Json]:
    """The outline with each text and Call filled in. No provider takes blank text, or reasoning that led to nothing."""
    text, calls = message["content"], calls_of(message)
    outline = message.get("replay", {}).get("outline", [])
    if sum("call" in part for part in outline) != len(calls):
        outline = [*(part for part in outline if "call" not in part), *({"call": at} for at in range(len(calls)))]
    if not any("text" in part for part in outline):
        at = next((at for at, part in enumerate(outline) if "call" in part), len(outline))
        outline = [*outline[:at], {"text": len(text)}, *outline[at:]]
    parts = list(_filled(outline, text, calls))
    while parts and "keep" in parts[-1]:
        parts.pop()
    return parts


def _filled(outline: list[Json], text: str, calls: list[Call]) -> Iterator[Json]:
    # Measured from the end, since it is the start of a reply that gets trimmed.
    start, to_come = 0, sum(part.get("text", 0) for part in outline)
    for part in outline:
        if "text" in part:
            to_come -= part["text"]
            end = max(len(text) - to_come, 0)
            if text[start:end].strip():
                yield part | {"text": text[start:end]}
            start = end
        else:
            yield {"call": calls[part["call"]]} if "call" in part else part
