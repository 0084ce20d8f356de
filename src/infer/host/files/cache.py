"""What is derived from each of a folder's many files, kept in ~/.infer/cache until that file changes."""

import marshal
import os
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any, TypeVar

from infer.core.version import VERSION
from infer.host.files import CLOCK_TICK_NS, write_private

T = TypeVar("T")
Entries = dict[str, tuple[int, int, Any]]  # by file: its time of change, its inode and its value


class FileCache:
    def __init__(self, home: Path, name: str, folder: Path) -> None:
        self._home, self._folder = home, folder
        self._path = home / f".infer/cache/{name}-{zlib.crc32(bytes(folder)):08x}"
        self._key = VERSION, str(folder)

    def derived(self, files: Iterable[str], derive: Callable[[str], T]) -> dict[str, T]:
        """For those of the files that exist, in their order. All others are forgotten.

        `derive` returns plain data, which a named tuple is not.
        """
        old, new = self._load(), {}
        settled = time.time_ns() - CLOCK_TICK_NS  # a file written in this tick could change again and keep its time
        for file, status in statuses(self._folder, files):
            entry, changed = old.get(file), status.st_ctime_ns
            if not entry or entry[0] != changed or entry[1] != status.st_ino:
                entry = changed if changed < settled else 0, status.st_ino, derive(file)
            new[file] = entry
        if new != old:
            self._save(new)
        return {file: entry[2] for file, entry in new.items()}

    def forget(self, file: str) -> None:
        if (entries := self._load()).pop(file, None):
            self._path.unlink(missing_ok=True)  # on a full disk the rest cannot be saved
            self._save(entries)

    def _load(self) -> Entries:
        with suppress(OSError, ValueError, EOFError, TypeError):
            key, entries = marshal.loads(self._path.read_bytes())
            if key == self._key:
                return entries  # type: ignore[no-any-return]
        return {}

    def _save(self, entries: Entries) -> None:
        if self._home.is_dir():
            with suppress(OSError):
                write_private(self._path, marshal.dumps((self._key, entries), 2))


def statuses(folder: Path, files: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    """Of those that are regular files, and have not been deleted meanwhile."""
    try:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except FileNotFoundError:
        return
    try:
        for file in files:
            try:
                status = os.stat(file, dir_fd=descriptor)
            except OSError:
                continue
            if S_ISREG(status.st_mode):
                yield file, status
    finally:
        os.close(descriptor)
