"""A SQLite file; or, without a path, a database that ends with the process."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from infer.host.conversations.databases.database import unusable
from infer.host.conversations.databases.sql import CONVERSATIONS, Sql
from infer.host.files import make_private_folder

if TYPE_CHECKING:
    from infer.host.conversations.databases.needle import Needle

LONGEST_LIKE = 100  # characters; SQLite refuses a very long pattern


class Sqlite(Sql):
    NOW = "(julianday('now') - 2440587.5) * 86400"
    HAS_VERSIONS = "SELECT 1 FROM sqlite_master WHERE name = 'infer_versions'"
    STEPS: ClassVar = {"conversations": CONVERSATIONS.format(serial="INTEGER PRIMARY KEY AUTOINCREMENT", bytes="BLOB")}

    def __init__(self, path: Path | None) -> None:
        self._path, self._lock = path, threading.Lock()

    def __str__(self) -> str:
        return str(self._path or "memory")

    def run(self, statement: str, *values: Any) -> list[Any]:
        with self._connected() as connection:
            return connection.execute(statement, values).fetchall()

    def containing(self, keys: list[str], needle: "Needle") -> set[str]:
        """LIKE is quicker than reading, but folds only ASCII, so it takes any character for one with other forms."""
        unsure = {b"%", *needle.folds.values()}
        like = "".join("_" if char.encode() in unsure else char for char in needle.text.decode()[:LONGEST_LIKE])
        places = ", ".join("?" * len(keys))
        query = f"SELECT key, data FROM infer_entries WHERE key IN ({places}) AND CAST(data AS TEXT) LIKE ?"
        with self._connected() as connection:
            return {key for key, data in connection.execute(query, [*keys, f"%{like}%"]) if needle.is_in(data)}

    def version(self) -> int:
        return super().version() if self._path and os.path.exists(self._path) else 0

    def migrate(self) -> None:
        with self._connected() as connection, connection:
            # Of several that switch at once, all but one fail without waiting. The mode is the file's, so one will do.
            with suppress(sqlite3.OperationalError):
                connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("BEGIN IMMEDIATE")
            self._upgrade(connection.execute)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                yield self._connection
        except (sqlite3.Error, OSError) as error:
            raise unusable(self, error, "sqlite") from None

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        if self._path and not self._path.exists():
            make_private_folder(self._path.parent)
            self._path.touch(0o600)
        connection = sqlite3.connect(
            self._path or ":memory:", timeout=30, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection
