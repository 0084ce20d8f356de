"""Conversations in any database. A turn holds its conversation by a lease, so a holder that dies frees it."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from infer.core.cancel import Cancel
from infer.core.errors import InferError, UsageError
from infer.core.messages import Message
from infer.host.conversations.contract import RawLog
from infer.host.conversations.databases.database import Database
from infer.host.conversations.file import WAITING, Seized, line_of, parse_entry
from infer.host.conversations.summary import Summary, summaries

SEARCHED_AT_ONCE = 200  # logs; Redis serves nobody else meanwhile


class DatabaseArchive:
    def __init__(self, database: Database, lease: float) -> None:
        if not 1 <= lease <= 3600:
            raise UsageError("storage.lease_seconds must be from 1 to 3600.")
        self._database, self._lease = database, lease

    def open(self, key: str, notify: Callable[[str], None]) -> "DatabaseLog":
        return DatabaseLog(self._database, key, self._lease, notify)

    def ids(self, shelf: str) -> list[str]:
        return self._database.ids(shelf)

    def all_keys(self) -> list[str]:
        return self._database.all_keys()

    def latest(self, shelf: str, skip: int = 0, workspace: str = "") -> Iterator[Summary]:
        return summaries(self._logs(shelf, self.ids(shelf)[skip:]), workspace)

    def mentioning(self, shelf: str, words: Sequence[str]) -> Iterator[RawLog]:
        from infer.host.conversations.databases.needle import needle_for

        needles = [needle_for(word) for word in sorted(words, key=len, reverse=True)]
        ids = self.ids(shelf)
        for start in range(0, len(ids), SEARCHED_AT_ONCE):
            keys = [shelf + conversation for conversation in ids[start : start + SEARCHED_AT_ONCE]]
            for needle in needles:
                found = self._database.containing(keys, needle) if keys else set()
                keys = [key for key in keys if key in found]
            yield from self._logs(shelf, (key.removeprefix(shelf) for key in keys))

    def prepare(self, key: str) -> None:
        """The tables were made when the database was opened."""

    def touch(self, key: str) -> None:
        """Each append keeps the order."""

    def remove(self, key: str, subagents: str) -> None:
        for child in self.ids(subagents):
            self._database.remove(subagents + child)
        self._database.remove(key)

    def _logs(self, shelf: str, ids: Iterable[str]) -> Iterator[RawLog]:
        for conversation in ids:
            if updated := self._database.updated(shelf + conversation):
                yield conversation, self._database.read(shelf + conversation), updated / 1e9


class DatabaseLog:
    def __init__(self, database: Database, key: str, lease: float, notify: Callable[[str], None]) -> None:
        self._database, self._key, self._lease, self._notify = database, key, lease, notify
        self._known: int | None = None
        self._holder = ""

    def __str__(self) -> str:
        return str(self._database)

    def updated(self) -> int | None:
        return self._database.updated(self._key)

    def backdate(self, updated: int) -> None:
        self._database.backdate(self._key, updated)

    def has_changed(self) -> bool:
        return self._known != self._database.revision(self._key)

    def read(self) -> list[Message]:
        self._known = self._database.revision(self._key)
        return list(filter(None, map(parse_entry, self._database.read(self._key).split(b"\n"))))

    @contextmanager
    def exclusively(self, cancel: Cancel) -> Iterator[None]:
        holder, ended = os.urandom(16).hex(), threading.Event()
        if not self._database.claim(self._key, holder, self._lease):
            self._notify(WAITING)
            while not self._database.claim(self._key, holder, self._lease):
                cancel.sleep(0.1)
        try:
            self._holder = holder
            threading.Thread(target=self._keep_renewing, args=(holder, ended), daemon=True).start()
            yield
        finally:
            self._holder = ""
            ended.set()
            with suppress(InferError):  # then the lease runs out
                self._database.release(self._key, holder)

    def seize(self) -> None:
        self._database.evict(self._key)

    def append(self, *entries: Message) -> None:
        if not self._holder:
            with self.exclusively(Cancel()):
                return self.append(*entries)
        was_known = not self.has_changed()
        revision = self._database.append(self._key, self._holder, b"".join(map(line_of, entries)), time.time_ns())
        if revision is None:
            raise Seized
        self._known = revision if was_known else None
        return None

    def _keep_renewing(self, holder: str, ended: threading.Event) -> None:
        while not ended.wait(self._lease / 3):
            with suppress(InferError):  # the next append reports a server that stays away
                self._database.renew(self._key, holder, self._lease)
