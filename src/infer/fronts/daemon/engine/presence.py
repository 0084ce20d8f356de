"""Which daemons are alive, and which of them holds each lease. DBOS keeps no track of either."""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from infer.core.cancel import Cancel
from infer.fronts.daemon.engine.database import DAEMONS, LEASES, Database


def living(database: Database) -> dict[str, str]:
    """The host of each daemon whose pulse is on time."""
    return {row.id: row.host for row in database.rows(DAEMONS.select().where(DAEMONS.c.expires > database.now))}


class Presence:
    """A daemon is one of the group for as long as it has a row. Once another has removed that, it is out for good."""

    def __init__(self, database: Database, patience: float) -> None:
        self._database = database
        self._patience = patience
        self.id = f"{socket.gethostname()}-{os.getpid()}-{os.urandom(3).hex()}"
        self.interval = min(1, patience / 4)
        self._last_pulse = self._judges_from = time.time()

    def join(self) -> None:
        expires = self._database.now + self._patience
        self._database.change(DAEMONS.insert().values(id=self.id, host=socket.gethostname(), expires=expires))

    def pulse(self) -> bool:
        """False if this daemon was taken for dead."""
        mine = DAEMONS.update().where(DAEMONS.c.id == self.id)
        is_member = self._database.change(mine.values(expires=self._database.now + self._patience))
        now = time.time()  # the monotonic clock stands still while the machine sleeps
        if now - self._last_pulse > self._patience / 2:  # whatever held this one up may have held up the others
            self._judges_from = now + self._patience / 2
        self._last_pulse = now
        return bool(is_member)

    def members(self) -> set[str]:
        """Those that are left once the silent ones are removed."""
        is_late = DAEMONS.c.expires < self._database.now
        rows = self._database.rows(sa.select(DAEMONS.c.id, is_late.label("is_late")))
        if time.time() < self._judges_from or not any(row.is_late for row in rows):
            return {row.id for row in rows}
        self._database.change(DAEMONS.delete().where(is_late))
        return self.members()

    def leave(self) -> None:
        self._database.change(DAEMONS.delete().where(DAEMONS.c.id == self.id))

    @contextmanager
    def lease(self, name: str, stop: Cancel) -> Iterator[None]:
        """It lapses with its holder's row."""
        is_free = LEASES.c.holder.not_in(sa.select(DAEMONS.c.id).where(DAEMONS.c.id != self.id))
        claim = self._database.insert(LEASES, name=name, holder=self.id)
        claim = claim.on_conflict_do_update(index_elements=["name"], set_={"holder": self.id}, where=is_free)
        while not self._database.rows(claim.returning(LEASES.c.name)):
            stop.sleep(self.interval)
        try:
            yield
        finally:
            self._database.change(LEASES.delete().where(LEASES.c.name == name, LEASES.c.holder == self.id))
