"""Where results go: to stdout, or to a file from which a later run goes on."""

import fcntl
import json
import os
import shutil
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Protocol

from infer.core.errors import InferError, UsageError
from infer.core.messages import Json
from infer.fronts.batch.source import Row
from infer.fronts.batch.task import as_line

RECORD_START = b'{"input": '


class Results(Protocol):
    @property
    def held_back(self) -> int:
        """How many wait in memory for an earlier row."""

    def has_failed_before(self, row: Row) -> bool: ...

    def add(self, row: Row, result: Json) -> None: ...

    def close(self) -> None: ...


class Printed:
    def __init__(self) -> None:
        self._waiting: dict[int, str] = {}
        self._next = 0

    @property
    def held_back(self) -> int:
        return len(self._waiting)

    def has_failed_before(self, row: Row) -> bool:
        return False

    def add(self, row: Row, result: Json) -> None:
        self._waiting[row.place] = as_line(row.input, result)
        while self._next in self._waiting:
            self._print(self._next)
            self._next += 1

    def close(self) -> None:
        for place in sorted(self._waiting):
            self._print(place)

    def _print(self, place: int) -> None:
        sys.stdout.buffer.write(self._waiting.pop(place).encode())
        sys.stdout.buffer.flush()


class ResultsFile:
    """Each result is appended as it comes, and the file is put in order at the end.

    A result belongs to a row by its content, not its position. The index is a temporary database, to keep memory flat.
    """

    held_back = 0

    def __init__(self, path: Path, task: str, rows: Iterable[Row]) -> None:
        self._path, self._task = Path(os.path.realpath(path)), task
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not an ordinary file. Name one with --out, or leave --out out to print.")
        self._file = self._path.open("a+b")
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InferError(f"Another batch is writing to {path}. Wait for it, or name another file.") from None
        self._index = sqlite3.connect("", check_same_thread=False)
        self._index.executescript(
            "CREATE TABLE results (start INTEGER PRIMARY KEY, key, ok, place UNIQUE);"
            "CREATE INDEX by_key ON results (key, place, ok DESC)"
        )
        self._index.executemany("INSERT INTO results VALUES (?, ?, ?, NULL)", self._read())
        self._index.executemany(
            "UPDATE results SET place = ? WHERE start ="
            " (SELECT start FROM results WHERE key = ? AND place IS NULL ORDER BY ok DESC, start LIMIT 1)",
            ((row.place, _key(row.input)) for row in rows),
        )
        self.done, self.strays = self._index.execute(
            "SELECT count(place), count(*) - count(place) FROM results WHERE ok"
        ).fetchone()

    def lacks(self, row: Row) -> bool:
        return not self._earlier(row)

    def has_failed_before(self, row: Row) -> bool:
        return self._earlier(row) is False

    def add(self, row: Row, result: Json) -> None:
        start = self._file.seek(0, os.SEEK_END)
        self._file.write(as_line(row.input, result | {"task": self._task}).encode())
        self._file.flush()
        self._index.execute("REPLACE INTO results VALUES (?, NULL, ?, ?)", (start, "output" in result, row.place))

    def close(self) -> None:
        """Answers whose rows have left the input were paid for, so they stay, at the end."""
        draft = self._path.with_name(f".{self._path.name}.sorting")
        wanted = "SELECT start FROM results WHERE ok OR place IS NOT NULL ORDER BY place IS NULL, place, start"
        try:
            draft.unlink(missing_ok=True)
            with draft.open("xb") as ordered:
                shutil.copymode(self._path, draft)
                for (start,) in self._index.execute(wanted):
                    self._file.seek(start)
                    ordered.write(self._file.readline())
                ordered.flush()
                os.fsync(ordered.fileno())
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)
            self._index.close()
            self._file.close()

    def _earlier(self, row: Row) -> bool | None:
        """Whether it was answered, if it was tried."""
        found = self._index.execute("SELECT ok FROM results WHERE place = ?", (row.place,)).fetchone()
        return bool(found[0]) if found else None

    def _read(self) -> Iterator[tuple[int, bytes, bool]]:
        """Where each result starts, its row's key, and whether it is an answer. The last line is mended."""
        start, line = self._file.seek(0), b"\n"
        for number, line in enumerate(self._file, 1):
            if record := _parsed(line):
                if record["task"] != self._task:
                    raise UsageError(
                        f"{self._path} holds the results of another prompt or shape. Name another file, or delete it."
                    )
                yield start, _key(record["input"]), "output" in record
            elif _is_torn(line):
                self._file.truncate(start)
                return
            elif line.strip():
                raise UsageError(
                    f"Line {number} of {self._path} is not a result of `infer batch --out`, so the file is left alone. "
                    "Name another file."
                )
            start += len(line)
        if not line.endswith(b"\n"):
            self._file.write(b"\n")


def _parsed(line: bytes) -> Json | None:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line), dict) and record.keys() >= {"input", "task"}:
            return record
    return None


def _is_torn(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return not line.endswith(b"\n") and RECORD_START.startswith(line[: len(RECORD_START)])
    return False


def _key(row: Any) -> bytes:
    return sha256(json.dumps(row, sort_keys=True).encode()).digest()[:16]
