"""A unified diff of a bounded size."""

import re
from difflib import unified_diff
from itertools import takewhile

CONTEXT = 3
MAX_COMPARED = 3000  # lines; the time to compare them grows with their square
MAX_LINES = 400
MAX_WIDTH = 1000


def diff(path: str, before: str | None, after: str | None) -> str:
    """None stands for a file that is not there."""
    old, new = (re.findall(r".*\n|.+", text or "") for text in (before, after))
    skipped = max(_shared(old, new) - CONTEXT, 0)
    old, new = old[skipped:], new[skipped:]
    tail = max(_shared(old[::-1], new[::-1]) - 2 * CONTEXT, 0)
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    old_name, new_name = ("/dev/null" if text is None else path for text in (before, after))
    lines = list(unified_diff(old[:MAX_COMPARED], new[:MAX_COMPARED], old_name, new_name, n=CONTEXT))
    shown = [_shown(line, skipped) for line in lines[:MAX_LINES]]
    if len(lines) > MAX_LINES or max(len(old), len(new)) > MAX_COMPARED:
        shown.append("[The change goes on beyond this preview.]")
    return "\n".join(shown)


def _shared(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _shown(line: str, skipped: int) -> str:
    if line.startswith("@@"):
        line = re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + skipped), line)
    text = line.removesuffix("\n")
    cut = text if len(text) <= MAX_WIDTH else f"{text[:MAX_WIDTH]} [and {len(text) - MAX_WIDTH} more characters]"
    return cut if line.endswith("\n") else f"{cut}\n\\ No newline at end of file"
