"""Changes and hunks as rows of a pager."""

import re
from itertools import groupby, zip_longest
from typing import NamedTuple

from rich.text import Text

from infer.fronts.chat.canvas import DIFF_STYLES, Canvas
from infer.fronts.chat.panels.pager import one_line
from infer.host.git.changes import Change

AREA_STYLES = {"Conflicts": "bad", "Staged": "good", "Unstaged": "warning", "Untracked": "muted"}


class Line(NamedTuple):
    number: int  # in the old file if the line was removed, else in the new; 0 for none
    text: str


BLANK = Line(0, "")


def under_headings(changes: list[Change]) -> list[Change | str]:
    rows: list[Change | str] = []
    for area, group in groupby(changes, lambda change: change.area):
        members = list(group)
        rows += [f"{area} ({len(members)})", *members]
    return rows


def draw_entry(entry: Change | str, canvas: Canvas) -> Text:
    if isinstance(entry, str):
        return Text(entry, "bold")
    folder, _, name = one_line(entry.path).rstrip("/").rpartition("/")
    return Text.assemble((entry.letter, canvas.style(AREA_STYLES[entry.area])), f" {name} ", (folder, "dim"))


def lines_of(hunk: bytes, split: bool) -> list[tuple[Line, ...]]:
    heading, *body = (line.removesuffix("\r") for line in hunk.decode(errors="surrogateescape").split("\n")[:-1])
    old, new = map(int, re.findall(r"[-+](\d+)", heading)[:2])
    rows: list[tuple[Line, ...]] = [(Line(0, heading),)]
    for is_context, run in groupby(body, lambda text: text.startswith(" ")):
        before, after = [], []
        for text in run:
            if text[:1] in " -":
                before.append(Line(old, text))
                old += 1
            if text[:1] in " +":
                after.append(Line(new, text))
                new += 1
            if text[:1] == "\\":
                (after or before).append(Line(0, text))
        if split:
            rows += zip_longest(before, after, fillvalue=BLANK)
        else:
            rows += [(line,) for line in (after if is_context else before + after)]
    return rows


def draw_line(line: Line, canvas: Canvas) -> Text:
    style = canvas.style(DIFF_STYLES.get(line.text[:1], ""))
    return Text.assemble((f"{line.number or '':>4} ", "dim"), (one_line(line.text), style))
