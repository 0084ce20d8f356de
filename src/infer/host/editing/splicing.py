"""Carries the difference between a model's old and new text over to the file's own characters."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise

from infer.host.editing.encoding import LINE_END
from infer.host.editing.matching import Span
from infer.host.text.wording import shared_start


def splice(text: str, spans: list[Span], old: str, new: str) -> str:
    """`spans` are where `old` matched in `plain(text)`. One that overlaps an earlier one is left out."""
    shortened = [pair.start() - count for count, pair in enumerate(re.finditer("\r\n", text))]
    usual_end = next((end for end, _ in Counter(LINE_END.findall(text)).most_common(1)), "\n")
    pieces, done = [], 0
    for span in spans:
        start, stop = (offset + bisect_left(shortened, offset) for offset in span)
        if start >= done:
            pieces += [text[done:start], _rewritten(text[start:stop], old, new, usual_end)]
            done = stop
    return "".join(pieces) + text[done:]


def _rewritten(found: str, old: str, new: str, usual_end: str) -> str:
    parts = LINE_END.split(found)
    lines, ends = parts[::2], [*parts[1::2], usual_end]
    old_lines, new_lines = old.split("\n"), new.split("\n")
    indents = {_indent(quoted): _indent(line) for quoted, line in zip(old_lines, lines, strict=True) if quoted.strip()}
    pieces = []
    for line, origin in zip(new_lines, _origins(old_lines, new_lines), strict=True):
        if origin is None:
            pieces += [_reindented(line, indents), usual_end]
        else:
            pieces += [_changed_line(lines[origin], old_lines[origin], line, indents), ends[origin]]
    return "".join(pieces[:-1])


def _origins(old: list[str], new: list[str]) -> Iterator[int | None]:
    """For each new line, the index of the old line whose place it takes."""
    for _, start, stop, new_start, new_stop in SequenceMatcher(None, old, new).get_opcodes():
        yield from (index if index < stop else None for index in range(start, start + new_stop - new_start))


def _changed_line(line: str, old: str, new: str, indents: dict[str, str]) -> str:
    if old == new:
        return line
    if line == old:
        return new if _indent(new) == _indent(old) else _reindented(new, indents)
    if not new.strip() or not old.strip():
        return _reindented(new, indents)
    indent = _indent(line) if _indent(new) == _indent(old) else _indent(_reindented(new, indents))
    trailing = _trailing(line) if _trailing(new) == _trailing(old) else _trailing(new)
    return indent + _changed_words(line.strip(), old.strip(), new.strip()) + trailing


def _changed_words(words: str, old: str, new: str) -> str:
    """Curly quotes and stray bytes that the model spelt its own way stay as the file has them."""
    if len(words) != len(old):
        return new
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    return words[:head] + new[head : len(new) - tail] + words[len(words) - tail :]


def _reindented(line: str, indents: dict[str, str]) -> str:
    """`indents` gives the file's indentation for each that the model quoted."""
    if not line.strip() or all(quoted == real for quoted, real in indents.items()):
        return line
    indent = _indent(line)
    nearest = min(indents, key=lambda quoted: (len(quoted) > len(indent), abs(len(indent) - len(quoted))))
    quoted_step, real_step = _steps(indents)
    levels, spaces = divmod(abs(len(indent) - len(nearest)), len(quoted_step))
    shift, real = real_step * levels + " " * spaces, indents[nearest]
    moved = real + shift if len(indent) >= len(nearest) else real[: max(len(real) - len(shift), 0)]
    return moved + line[len(indent) :]


def _steps(indents: dict[str, str]) -> tuple[str, str]:
    """One level of indentation, as the model writes it and as the file does."""
    for outer, inner in pairwise(sorted(indents, key=len)):
        quoted, real = inner[len(outer) :], indents[inner][len(indents[outer]) :]
        if quoted and real:
            return (quoted, real) if len(quoted) % len(real) else (quoted[: len(quoted) // len(real)], real[0])
    quoted, real = ("\t" if "\t" in "".join(side) else "    " for side in (indents, indents.values()))
    return quoted, real


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _trailing(line: str) -> str:
    return line[len(line.rstrip()) :]
