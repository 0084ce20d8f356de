"""The rows of a file of lines, of JSON records or of a table, read one at a time."""

import csv
import json
import re
from collections.abc import Callable, Collection, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from infer.core.errors import InferError, UsageError
from infer.fronts.batch.table import column_names, find_delimiter, find_header, has_one_column
from infer.host.files.attachments import MAX_TEXT

KINDS = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}
HEAD_LINES = 200


class Row(NamedTuple):
    place: int
    input: Any
    fault: str = ""  # why it cannot be sent


class Layout(NamedTuple):
    """What the user says about the file. The rest is found out."""

    kind: str = ""
    delimiter: str = ""
    header: int | None = None


class Source:
    """A file can be gone through again and again; a pipe only once."""

    def __init__(
        self, file: TextIO, name: str, layout: Layout, fields: Collection[str], notify: Callable[[str], None]
    ) -> None:
        self._file, self._name, self._layout, self._fields, self._notify = file, name, layout, fields, notify
        self.is_repeatable = file.seekable()
        self._start = file.tell() if self.is_repeatable else 0

    def __iter__(self) -> Iterator[Row]:
        lines = self._lines()
        head = []
        for line in lines:
            head.append(line)
            if line.strip():
                break
        kind = self._kind("".join(head).strip())
        read = {"lines": _texts, "jsonl": self._records}.get(kind, self._table)
        for place, (value, fault) in enumerate(read(chain(head, lines))):
            yield Row(place, value, fault)

    def _lines(self) -> Iterator[str]:
        if self.is_repeatable:
            self._file.seek(self._start)
        try:
            while line := self._file.readline(MAX_TEXT):
                if "\0" in line:
                    raise UsageError(f"{self._name} has a NUL byte, so it is binary or needs --encoding utf-16.")
                if len(line) == MAX_TEXT:
                    raise InferError(f"{self._name} has a line of more than {MAX_TEXT >> 20} MiB. Split it.")
                yield line
        except UnicodeError:
            raise UsageError(
                f"{self._name} is not text in {self._file.encoding.removesuffix('-sig')}. "
                "Save it as CSV UTF-8, or name its encoding, such as --encoding cp1252 or --encoding utf-16."
            ) from None

    def _kind(self, first: str) -> str:
        layout = self._layout
        if kind := layout.kind or KINDS.get(Path(self._name).suffix.lower()):
            return kind
        if layout.delimiter or layout.header is not None:
            return "csv"
        if re.match(r'\{\s*"', first):
            return "jsonl"
        return "csv" if self._fields or _declared_delimiter(first) else "lines"

    def _records(self, lines: Iterator[str]) -> Iterator[tuple[Any, str]]:
        for number, line in enumerate(lines, 1):
            text = line.strip().removeprefix("\ufeff")  # files that were joined have a BOM each
            if number == 1 and (text in ("[", "{") or text.startswith("[{")):
                raise UsageError(f"{self._name} is one JSON document, not a record a line. Convert it: jq -c '.[]'")
            try:
                if text:
                    yield json.loads(text), ""
            except (ValueError, RecursionError) as error:
                yield text, f"Line {number} is not valid JSON: {getattr(error, 'msg', error)}."

    def _table(self, lines: Iterator[str]) -> Iterator[tuple[Any, str]]:
        csv.field_size_limit(MAX_TEXT)
        head = list(islice(lines, HEAD_LINES))
        delimiter, header = self._settle(head)
        reader = csv.reader(chain(head, lines), delimiter=delimiter, skipinitialspace=True, strict=delimiter != "\t")
        names: list[str] = []
        line = 1
        try:
            for raw in reader:
                cells = [cell.strip() for cell in raw]
                if line == header:
                    names = column_names(cells)
                elif line > header and any(cells):
                    is_too_wide = header and any(cells[len(names) :])
                    fault = f"Line {line} has more cells than the header. Put quotes round a cell with {delimiter!r}."
                    yield _record(names, cells), fault if is_too_wide else ""
                line = reader.line_num + 1
        except csv.Error as error:
            raise UsageError(
                f"The quotes in line {line} of {self._name} do not pair up ({error}). Correct them, or use --as lines."
            ) from None

    def _settle(self, head: list[str]) -> tuple[str, int]:
        """The delimiter and the header's line. A `sep=` line is blanked."""
        kind, delimiter, header = self._layout
        if head and (declared := _declared_delimiter(head[0])):
            delimiter, head[0] = delimiter or declared, "\n"
        delimiter = delimiter or ("\t" if kind == "tsv" else find_delimiter(head, self._fields))
        if header is None:
            header = find_header(head, delimiter, self._fields)
            if any(line.strip(f"{delimiter} \n") for line in head[: max(header - 1, 0)]):
                self._notify(f"Line {header} is taken for the header, and what is above it is left out (see --header).")
            elif header and not self._fields and has_one_column(head, delimiter):
                self._notify(f"Line {header} is taken for the header. If it is a title or a row, use --header.")
        return delimiter, header


def _texts(lines: Iterator[str]) -> Iterator[tuple[Any, str]]:
    return ((line.rstrip(), "") for line in lines if line.strip())


def _declared_delimiter(line: str) -> str:
    found = re.fullmatch(r'"?sep=(.)"?[,;\t ]*\n?', line, re.IGNORECASE)
    return found[1] if found else ""


def _record(names: list[str], cells: list[str]) -> dict[str, str]:
    pairs = enumerate(zip_longest(names, cells, fillvalue=""), 1)
    return {name or f"column {number}": cell for number, (name, cell) in pairs if name or cell}
