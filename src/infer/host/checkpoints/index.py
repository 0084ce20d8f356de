"""The workspace as last seen. A scan compares time stamps, and reads only the files whose stamps differ."""

import marshal
import os
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from infer.host.checkpoints.scope import Scope
from infer.host.checkpoints.store import Change, CheckpointStore
from infer.host.checkpoints.versions import ABSENT, FOLDER_FLAGS, Copier, digest_of, entered, is_folder
from infer.host.conversations.store import sqlite_files
from infer.host.files import CLOCK_TICK_NS

SECOND_NS = 1_000_000_000
Stamp = tuple[int, ...]
stamp_of = attrgetter("st_ctime_ns", "st_mtime_ns", "st_ino")


class TooBig(Exception):
    """Its text names the limit."""


class Listing(NamedTuple):
    """One folder. `names`, `stamps` and `versions` run in step."""

    stamp: Stamp
    names: list[str]
    stamps: list[Stamp]
    versions: list[str]
    folders: list[str]
    left_out: list[str]

    def by_name(self) -> dict[str, str]:
        return dict(zip(self.names, self.versions, strict=True))


class Stale(NamedTuple):
    folder: str
    stamp: Stamp
    entries: dict[str, os.stat_result]
    left_out: list[str]


EMPTY = Listing((), [], [], [], [], [])


class Index:
    def __init__(self, store: CheckpointStore) -> None:
        self._store = store
        self._listings: dict[str, Listing] = {}
        self._loaded_at: tuple[int, int] | None = None
        self._files_seen = 0

    def scan(self, *, within_limits: bool = False) -> list[Change]:
        """What changed since the last scan by any process. Call it in a transaction."""
        self._load()
        self._files_seen, began = 0, time.time_ns()
        stale, copier = [], Copier(self._store)
        most_files = self._store.settings["checkpoints.max_files"]
        with entered(self._store.workspace, "") as root:
            for each in self._survey("", root, Scope(self._store.workspace, sqlite_files(self._store.settings))):
                stale.append(each)
                if within_limits and self._files_seen > most_files:
                    raise TooBig(f"it has over {most_files:,} files (checkpoints.max_files)")
        if within_limits and sum(self._bytes_to_copy(each, copier.largest) for each in stale) > copier.room:
            raise TooBig("it holds more than checkpoints.max_checkpoint_mb")
        return [change for each in stale for change in self._refresh(each, copier, began)]

    def digests(self) -> set[str]:
        self._load()
        return {digest_of(version) for listing in self._listings.values() for version in listing.versions}

    def forget(self) -> None:
        self._store.db.execute("DELETE FROM listings")
        self._loaded_at = None

    def _load(self) -> None:
        edition = self._store.edition()
        if edition != self._loaded_at:
            rows = self._store.db.execute("SELECT * FROM listings")
            self._listings = {os.fsdecode(folder): Listing(*marshal.loads(packed)) for folder, packed in rows}
            self._loaded_at = edition

    def _survey(self, folder: str, descriptor: int, scope: Scope) -> Iterator[Stale]:
        known, stamp = self._listings.get(folder, EMPTY), stamp_of(os.fstat(descriptor))
        folders, lstat = known.folders, os.lstat
        try:
            same = stamp == known.stamp and known.stamps == [stamp_of(lstat(n, dir_fd=descriptor)) for n in known.names]
        except OSError:
            same = False
        if same:
            self._files_seen += len(known.names)
        else:
            stale = _list(folder, descriptor, stamp, known, scope)
            folders = _folders(stale)
            self._files_seen += len(stale.entries)
            yield stale
        for name in folders:
            with suppress(OSError):  # closed to us, or gone this instant
                inner = os.open(name, FOLDER_FLAGS, dir_fd=descriptor)
                try:
                    yield from self._survey(f"{folder}{name}/", inner, scope)
                finally:
                    os.close(inner)

    def _bytes_to_copy(self, stale: Stale, largest: int) -> int:
        known = set(self._listings.get(stale.folder, EMPTY).stamps)
        sizes = (status.st_size for status in stale.entries.values() if stamp_of(status) not in known)
        return sum(size for size in sizes if size <= largest)

    def _refresh(self, stale: Stale, copier: Copier, began: int) -> list[Change]:
        known = self._listings.get(stale.folder, EMPTY)
        stamps, before = dict(zip(known.names, known.stamps, strict=True)), known.by_name()
        try:
            with entered(self._store.workspace, stale.folder) as descriptor:
                after = {
                    name: before[name]
                    if stamps.get(name) == stamp_of(status)
                    else copier.save_entry(descriptor, name, status)
                    for name, status in stale.entries.items()
                }
        except OSError:
            return []  # gone since the survey; the next scan sees that
        new_stamps = [_settled(stamp_of(status), began) for status in stale.entries.values()]
        listing = (
            _settled(stale.stamp, began),
            [*after],
            new_stamps,
            [*after.values()],
            _folders(stale),
            stale.left_out,
        )
        self._listings[stale.folder] = Listing(*listing)
        row = [os.fsencode(stale.folder), marshal.dumps(listing)]
        self._store.db.execute("INSERT OR REPLACE INTO listings VALUES (?, ?)", row)
        return list(self._differences(stale.folder, before, after))

    def _differences(self, folder: str, before: dict[str, str], after: dict[str, str]) -> Iterator[Change]:
        for name in before | after:
            old, new = before.get(name, ABSENT), after.get(name, ABSENT)
            if old != new:
                yield Change(folder + name, old, new)
                if is_folder(old) and not is_folder(new):
                    gone = self._listings.pop(inner := f"{folder}{name}/", EMPTY)
                    self._store.db.execute("DELETE FROM listings WHERE folder = ?", [os.fsencode(inner)])
                    yield from self._differences(inner, gone.by_name(), {})


def _list(folder: str, descriptor: int, stamp: Stamp, known: Listing, scope: Scope) -> Stale:
    """A name keeps its standing while it exists. Else a command that edits .gitignore would seem to create files."""
    stale, covered, left_out = Stale(folder, stamp, {}, []), set(known.names), set(known.left_out)
    for entry in os.scandir(descriptor):
        if entry.name in left_out or (entry.name not in covered and scope.leaves_out(folder, entry)):
            stale.left_out.append(entry.name)
        else:
            with suppress(FileNotFoundError):
                stale.entries[entry.name] = entry.stat(follow_symlinks=False)
    return stale


def _folders(stale: Stale) -> list[str]:
    return [name for name, status in stale.entries.items() if stat.S_ISDIR(status.st_mode)]


def _settled(stamp: Stamp, now: int) -> Stamp:
    """What was written in this tick of the file system's clock could be written again and keep its stamp."""
    tick = CLOCK_TICK_NS if stamp[0] % CLOCK_TICK_NS else 2 * SECOND_NS
    return stamp if abs(now - stamp[0]) > tick else ()
