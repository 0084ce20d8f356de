"""Where the table is in a file that a spreadsheet saved: its delimiter and its header."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from infer.core.errors import UsageError

DELIMITERS = {",": ",", ";": ";", "\t": "tab", "|": "|"}


class Cells(NamedTuple):
    """A row that is not empty."""

    line: int  # on which it starts
    end: int
    cells: list[str]

    @property
    def filled(self) -> set[int]:
        return {column for column, cell in enumerate(self.cells) if cell}


def find_delimiter(head: Sequence[str], fields: Collection[str]) -> str:
    """The one that gives the fields which the prompt names, and failing that the most rows of one width."""

    def fit(delimiter: str) -> tuple[bool, float]:
        rows = _rows(head, delimiter)
        width = _usual_width(rows)
        share = sum(len(row.cells) == width for row in rows) / len(rows) if width > 1 else 0
        return bool(_naming(rows, fields)), share

    fits = {delimiter: fit(delimiter) for delimiter in DELIMITERS}
    best = [delimiter for delimiter in fits if fits[delimiter] == max(fits.values())]
    if len(best) > 1 and fits[best[0]][1]:
        choices = " or ".join(f"--delimiter '{DELIMITERS[delimiter]}'" for delimiter in best)
        raise UsageError(f"More than one character could be what separates the columns. Say which: {choices}.")
    return best[0]


def find_header(head: Sequence[str], delimiter: str, fields: Collection[str]) -> int:
    """Its line. Above it there may be titles, and notes that an empty row sets apart."""
    rows = _rows(head, delimiter)
    if named := _naming(rows, fields):
        return named.line
    if not rows:
        return 0
    if _usual_width(rows) == 1 or not (wide := [row for row in rows if len(row.filled) > 1]):
        if len(rows) > 2 and _may_be_titled(rows):
            raise _unclear(rows[0], rows[1])
        return rows[0].line
    first, width = wide[0], _usual_width(wide)
    unnamed = set(range(min(first.filled), width)) - first.filled  # an index column on the left often has no name
    fuller = next((row for row in wide if len(row.cells) == width and row.filled & unnamed), None)
    if not fuller:
        return first.line
    if _is_set_apart(rows[rows.index(fuller) - 1], rows) and len(rows) - rows.index(fuller) > rows.index(fuller):
        return fuller.line
    raise _unclear(first, fuller)


def has_one_column(head: Sequence[str], delimiter: str) -> bool:
    return all(len(row.filled) == 1 for row in _rows(head, delimiter))


def column_names(header: Sequence[str]) -> list[str]:
    """A name that is repeated gets a number, so that no cell is lost."""
    seen: Counter[str] = Counter()
    names = []
    for cell in header:
        seen[name := " ".join(cell.split())] += 1
        names.append(f"{name} {seen[name]}" if name and seen[name] > 1 else name)
    return names


def _rows(head: Sequence[str], delimiter: str) -> list[Cells]:
    reader, rows, end = csv.reader(head, delimiter=delimiter, skipinitialspace=True), [], 0
    with suppress(csv.Error):
        for cells in reader:
            rows.append(Cells(end + 1, reader.line_num, [cell.strip() for cell in cells]))
            end = reader.line_num
    return [row for row in rows if row.filled]


def _usual_width(rows: Sequence[Cells]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _naming(rows: Sequence[Cells], fields: Collection[str]) -> Cells | None:
    return next((row for row in rows if fields and set(fields) <= set(column_names(row.cells))), None)


def _may_be_titled(rows: Sequence[Cells]) -> bool:
    """Whether the second row of one column could be its header: it follows a gap, or is unlike all below it."""
    if _is_set_apart(rows[0], rows) and not _is_set_apart(rows[1], rows):
        return True
    second, *rest = (_look("".join(row.cells)) for row in rows[1:])
    stands_out = len(rest) > 1 and second not in ("value", *rest)
    return stands_out and (" " in "".join(rows[0].cells) or set(rest) == {"value"})


def _look(cell: str) -> str:
    if re.search(r"\d|@|://", cell):
        return "value"
    return "phrase" if " " in cell else "small word" if cell.islower() else "word"


def _is_set_apart(row: Cells, rows: Sequence[Cells]) -> bool:
    return all(other.line != row.end + 1 for other in rows)


def _unclear(first: Cells, second: Cells) -> UsageError:
    return UsageError(
        f"The header could be line {first.line} or line {second.line}. "
        f"Say which: --header {first.line} or --header {second.line}."
    )
