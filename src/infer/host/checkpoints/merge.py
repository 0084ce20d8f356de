"""A three-way merge of lines."""

from difflib import SequenceMatcher
from itertools import pairwise

Edit = tuple[int, int, tuple[bytes, ...]]


def merge(base: bytes, one: bytes, other: bytes) -> bytes | None:
    """`base` with the changes of both. None if they overlap or touch, or if this is not text."""
    if any(b"\0" in content for content in (base, one, other)):
        return None
    lines = base.splitlines(keepends=True)
    edits = sorted(_edits(lines, one) | _edits(lines, other))
    if any(end >= start for (_, end, _), (start, _, _) in pairwise(edits)):
        return None
    for start, end, replacement in reversed(edits):
        lines[start:end] = replacement
    return b"".join(lines)


def _edits(base: list[bytes], content: bytes) -> set[Edit]:
    lines = content.splitlines(keepends=True)
    steps = SequenceMatcher(None, base, lines).get_opcodes()
    return {(start, end, tuple(lines[first:last])) for kind, start, end, first, last in steps if kind != "equal"}
