"""The ledger that all of a user's processes share: a file a day, a line a request.

Each line carries the day's total so far, so that checking a cap reads the end of the file and no more.
"""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from infer.core.context import Settings
from infer.core.messages import Message
from infer.core.usage import FIGURES, Totals, is_figures, totals, totals_by_model
from infer.host.files import holding

TAIL_BYTES = 1024


class Ledger:
    def __init__(self, home: Path) -> None:
        self._home, self.folder = home, home / ".infer/spending"

    def spent_today(self) -> float:
        """Raises OSError where nothing could be recorded."""
        with self._today() as file:
            return _day_total(file)[0]

    def record(self, bill: Message) -> None:
        with self._today() as file:
            spent, torn = _day_total(file)
            line = {"time": round(time.time(), 3), **bill, "day_total": round(spent + (totals([bill]).cost or 0), 12)}
            os.write(file, b"\n" * torn + json.dumps(line).encode() + b"\n")

    def since(self, first_day: str) -> Iterator[tuple[str, dict[str, Totals]]]:
        """Each day's totals by model, the oldest day first. Days are written as 2026-01-31."""
        from infer.host.files.cache import FileCache

        def add_up(name: str) -> dict[str, tuple[Any, ...]]:
            bills = _readable((self.folder / name).read_bytes().splitlines())
            return {model: tuple(used) for model, used in totals_by_model(bills).items()}

        names = sorted(path.name for path in self.folder.glob("????-??-??.log") if path.stem >= first_day)
        for name, models in FileCache(self._home, "spending", self.folder).derived(names, add_up).items():
            yield name.removesuffix(".log"), {model: Totals(*used) for model, used in models.items()}

    @contextmanager
    def _today(self) -> Iterator[int]:
        path, flags = f"{self.folder}/{today()}.log", os.O_RDWR | os.O_APPEND | os.O_CREAT
        try:
            file = os.open(path, flags, 0o600)
        except FileNotFoundError:
            for folder in (self.folder.parent, self.folder):  # but never the home folder itself
                folder.mkdir(0o700, exist_ok=True)
            file = os.open(path, flags, 0o600)
        try:
            with holding(file):
                yield file
        finally:
            os.close(file)


def open_ledger(settings: Settings) -> Ledger:
    if settings["storage.type"] != "postgres":
        return Ledger(settings.home)
    from infer.host.conversations.databases.ledger import SharedLedger

    return SharedLedger(settings)


def today() -> str:
    return time.strftime("%Y-%m-%d")


def _day_total(file: int) -> tuple[float, bool]:
    """The total of the last line that can be read, and whether the file ends in the middle of a line."""
    size = os.lseek(file, 0, os.SEEK_END)
    for start in (max(size - TAIL_BYTES, 0), 0):
        tail = os.pread(file, size - start, start)
        if last := next(_readable(reversed(tail.splitlines())), None):
            break
    return last["day_total"] if last else 0.0, tail[-1:] not in (b"", b"\n")


def _readable(lines: Iterable[bytes]) -> Iterator[Message]:
    """A full disk or a crash may leave part of a line."""
    for line in lines:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            entry = json.loads(line)
            if is_figures({"total": entry["day_total"]}) and all(is_figures(entry.get(key, {})) for key in FIGURES):
                yield entry
