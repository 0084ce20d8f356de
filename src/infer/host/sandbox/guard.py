"""Puts back protected paths that the kernel could not shield. What is displaced is kept, since it may be the user's."""

import os
import stat
import time
from collections.abc import Iterable
from typing import NamedTuple


class Stamp(NamedTuple):
    mode: int
    inode: int = 0
    size: int = 0
    changed: int = 0


class Guard:
    def __init__(self, trees: Iterable[str], parents: Iterable[str] = (), skipped: Iterable[str] = ()) -> None:
        """`parents` must stay folders, whatever is in them."""
        self._trees, self._parents, self._skipped = list(trees), list(parents), set(skipped)
        self._stamps: dict[str, Stamp] = {}
        self._contents: dict[str, bytes] = {}

    def remember(self) -> None:
        stamps = self._survey()
        for path, stamp in stamps.items():
            if stamp != self._stamps.get(path):
                self._contents[path] = _content(path, stamp)
        self._stamps = stamps

    def is_breached(self) -> bool:
        stamps = self._survey()
        return any(
            not self._is_intact(path, stamps.get(path), self._stamps.get(path)) for path in self._changed(stamps)
        )

    def restore(self, shelf: str) -> list[str]:
        """The paths that were put back. What stood there is moved into `shelf`."""
        restored = []
        for path in self._changed(self._survey()):
            found, wanted = _stamp(path), self._stamps.get(path)
            if self._is_intact(path, found, wanted):
                continue
            restored.append(path)
            if found and wanted and stat.S_ISDIR(found.mode) and stat.S_ISDIR(wanted.mode):
                os.chmod(path, wanted.mode)
                continue
            # infer may hold a log open, so a file that is still there is mended in place.
            in_place = bool(found and wanted and stat.S_ISREG(found.mode) and found[:2] == wanted[:2])
            if found:
                _shelve(path, shelf, copy=in_place)
            if wanted:
                _create(path, wanted.mode, self._contents[path])
        self.remember()
        return restored

    def _changed(self, stamps: dict[str, Stamp]) -> list[str]:
        return sorted({path for path, _ in stamps.items() ^ self._stamps.items()})

    def _is_intact(self, path: str, found: Stamp | None, wanted: Stamp | None) -> bool:
        if not (found and wanted):
            return found == wanted
        return (found.mode, found.size) == (wanted.mode, wanted.size) and _content(path, found) == self._contents[path]

    def _survey(self) -> dict[str, Stamp]:
        stamps = {path: stamp for path in self._parents if (stamp := _stamp(path))}
        waiting = list(self._trees)
        while waiting:
            if (path := waiting.pop()) not in self._skipped and (stamp := _stamp(path)):
                stamps[path] = stamp
                if stat.S_ISDIR(stamp.mode) and os.access(path, os.R_OK):
                    waiting += [f"{path}/{name}" for name in os.listdir(path)]
        return stamps


class StoreGuard(Guard):
    """For a folder of logs, which other conversations may add to at any time."""

    def _is_intact(self, path: str, found: Stamp | None, wanted: Stamp | None) -> bool:
        if not (found and wanted):
            return not wanted
        return found.mode == wanted.mode and _content(path, found).startswith(self._contents[path])


def _stamp(path: str) -> Stamp | None:
    if not os.access(path, os.F_OK, follow_symlinks=False):
        return None
    try:
        info = os.lstat(path)
    except OSError:
        return None
    if stat.S_ISDIR(info.st_mode):
        return Stamp(info.st_mode)
    return Stamp(info.st_mode, info.st_ino, info.st_size, info.st_ctime_ns)


def _content(path: str, stamp: Stamp) -> bytes:
    if stat.S_ISLNK(stamp.mode):
        return os.readlink(os.fsencode(path))
    if not (stat.S_ISREG(stamp.mode) and os.access(path, os.R_OK)):
        return b""
    with open(path, "rb") as file:
        return file.read()


def _shelve(path: str, shelf: str, *, copy: bool) -> None:
    import shutil

    os.makedirs(shelf, 0o700, exist_ok=True)
    place = f"{shelf}/{time.time_ns()}-{os.path.basename(path)}"
    try:
        (shutil.copy if copy else shutil.move)(path, place)
    except FileNotFoundError:  # another conversation in this folder got there first
        return


def _create(path: str, mode: int, content: bytes) -> None:
    os.makedirs(path if stat.S_ISDIR(mode) else os.path.dirname(path), exist_ok=True)
    if stat.S_ISLNK(mode):
        os.symlink(content, os.fsencode(path))
        return
    if stat.S_ISREG(mode):
        with open(path, "wb") as file:
            file.write(content)
    if stat.S_ISREG(mode) or stat.S_ISDIR(mode):
        os.chmod(path, mode)
