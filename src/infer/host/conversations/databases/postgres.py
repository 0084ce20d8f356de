"""PostgreSQL, over a few connections that are borrowed for one statement at a time."""

import atexit
import select
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from queue import LifoQueue
from typing import TYPE_CHECKING, Any, ClassVar

import psycopg
from psycopg.conninfo import conninfo_to_dict

from infer.host.conversations.databases.database import unusable
from infer.host.conversations.databases.sql import CONVERSATIONS, Sql

if TYPE_CHECKING:
    from infer.host.conversations.databases.needle import Needle

CONNECTIONS = 8
SPENDING = """
    CREATE TABLE infer_spending (
        id BIGSERIAL PRIMARY KEY, day TEXT NOT NULL, cost NUMERIC NOT NULL, bill TEXT NOT NULL
    );
    CREATE INDEX infer_spending_by_day ON infer_spending (day) INCLUDE (cost)
"""


class Postgres(Sql):
    NOW = "extract(epoch FROM clock_timestamp())"
    FOR_SHARE = "FOR SHARE"
    HAS_VERSIONS = "SELECT 1 FROM pg_tables WHERE tablename = 'infer_versions' AND schemaname = current_schema()"
    STEPS: ClassVar = {
        "conversations": CONVERSATIONS.format(serial="BIGSERIAL PRIMARY KEY", bytes="BYTEA"),
        "spending": SPENDING,
    }

    def __init__(self, address: str) -> None:
        self._address = address
        self._idle: LifoQueue[psycopg.Connection | None] = LifoQueue()
        for _ in range(CONNECTIONS):
            self._idle.put(None)
        atexit.register(self._close)

    def __str__(self) -> str:
        parts = conninfo_to_dict(self._address)
        return f"PostgreSQL at {parts.get('host', '')}:{parts.get('port', '')}/{parts.get('dbname', '')}"

    def run(self, statement: str, *values: Any) -> list[Any]:
        with self._connected() as connection:
            cursor = connection.execute(statement.replace("?", "%s"), values, binary=True)
            return cursor.fetchall() if cursor.description else []

    def containing(self, keys: list[str], needle: "Needle") -> set[str]:
        """Escaped bytes are ASCII, so the database's encoding and locale do not matter."""
        given, text = "encode(?, 'escape')", """lower(encode(data, 'escape') COLLATE "C")"""
        for _ in needle.folds:
            text = f"replace({text}, {given}, {given})"
        query = f"SELECT key FROM infer_entries WHERE key = ANY(?) AND strpos({text}, {given}) > 0"
        return {key for (key,) in self.run(query, keys, *chain(*needle.folds.items()), needle.text)}

    def migrate(self) -> None:
        with self._connected() as connection, connection.transaction():
            connection.execute("SELECT pg_advisory_xact_lock(hashtext('infer_versions'))")
            self._upgrade(connection.execute)

    @contextmanager
    def _connected(self) -> Iterator[psycopg.Connection]:
        connection = self._idle.get()
        try:
            if connection and _was_dropped(connection):
                connection.close()
            if not connection or connection.closed:
                connection = psycopg.connect(self._address, autocommit=True, prepare_threshold=None)
            yield connection
        except psycopg.Error as error:
            raise unusable(self, error, "postgres") from None
        finally:
            self._idle.put(connection)

    def _close(self) -> None:
        for connection in filter(None, list(self._idle.queue)):
            connection.close()


def _was_dropped(connection: psycopg.Connection) -> bool:
    """A server has nothing to say to an idle client but goodbye."""
    if connection.closed:
        return True
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))
