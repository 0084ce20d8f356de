"""What SQLite and PostgreSQL share. Every statement commits by itself, so a paused client holds no lock."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from infer.host.conversations.databases.database import shelf_of

# A conversation that is held but has no entries yet has no `updated`.
CONVERSATIONS = """
    CREATE TABLE infer_conversations (
        key TEXT PRIMARY KEY, shelf TEXT NOT NULL, updated BIGINT, holder TEXT, expires DOUBLE PRECISION
    );
    CREATE INDEX infer_conversations_by_shelf ON infer_conversations (shelf, updated);
    CREATE TABLE infer_entries (id {serial}, key TEXT NOT NULL, data {bytes} NOT NULL);
    CREATE INDEX infer_entries_by_key ON infer_entries (key, id)
"""
HELD = "key = ? AND holder = ?"


class Sql(ABC):
    NOW: str  # seconds since 1970
    FOR_SHARE = ""  # makes an eviction wait for an append that has found itself the holder
    HAS_VERSIONS: str
    STEPS: ClassVar[dict[str, str]]  # each version of the format: what it adds, and how

    @abstractmethod
    def run(self, statement: str, *values: Any) -> list[Any]:
        """The rows that it returns."""

    @property
    def migrations(self) -> tuple[str, ...]:
        return tuple(self.STEPS)

    def version(self) -> int:
        return self._number("SELECT max(version) FROM infer_versions") if self.run(self.HAS_VERSIONS) else 0

    def ids(self, shelf: str) -> list[str]:
        query = "SELECT key FROM infer_conversations WHERE shelf = ? AND updated IS NOT NULL ORDER BY updated DESC"
        return [key.removeprefix(shelf) for (key,) in self.run(query, shelf)]

    def all_keys(self) -> list[str]:
        return [key for (key,) in self.run("SELECT key FROM infer_conversations WHERE updated IS NOT NULL")]

    def read(self, key: str) -> bytes:
        return b"".join(data for (data,) in self.run("SELECT data FROM infer_entries WHERE key = ? ORDER BY id", key))

    def revision(self, key: str) -> int:
        return self._number("SELECT id FROM infer_entries WHERE key = ? ORDER BY id DESC LIMIT 1", key)

    def updated(self, key: str) -> int | None:
        return self._number("SELECT updated FROM infer_conversations WHERE key = ?", key) or None

    def backdate(self, key: str, updated: int) -> None:
        self.run("UPDATE infer_conversations SET updated = ? WHERE key = ?", updated, key)

    def claim(self, key: str, holder: str, seconds: float) -> bool:
        statement = f"""
            INSERT INTO infer_conversations AS old (key, shelf, holder, expires) VALUES (?, ?, ?, {self.NOW} + ?)
            ON CONFLICT (key) DO UPDATE SET holder = excluded.holder, expires = excluded.expires
            WHERE old.holder IS NULL OR old.expires < {self.NOW} RETURNING 1
        """
        return bool(self.run(statement, key, shelf_of(key), holder, seconds))

    def renew(self, key: str, holder: str, seconds: float) -> None:
        self.run(f"UPDATE infer_conversations SET expires = {self.NOW} + ? WHERE {HELD}", seconds, key, holder)

    def release(self, key: str, holder: str) -> None:
        self.run(f"DELETE FROM infer_conversations WHERE {HELD} AND updated IS NULL", key, holder)
        self.run(f"UPDATE infer_conversations SET holder = NULL WHERE {HELD}", key, holder)

    def evict(self, key: str) -> None:
        self.run("UPDATE infer_conversations SET holder = NULL WHERE key = ?", key)

    def append(self, key: str, holder: str, data: bytes, updated: int) -> int | None:
        self.run(f"UPDATE infer_conversations SET updated = ? WHERE {HELD}", updated, key, holder)
        held = f"SELECT key, ? FROM infer_conversations WHERE {HELD} {self.FOR_SHARE}"
        return self._number(f"INSERT INTO infer_entries (key, data) {held} RETURNING id", data, key, holder) or None

    def remove(self, key: str) -> None:
        self.run("DELETE FROM infer_entries WHERE key = ?", key)
        self.run("DELETE FROM infer_conversations WHERE key = ?", key)

    def _upgrade(self, execute: Any) -> None:
        """Within a transaction that keeps other upgraders out."""
        execute("CREATE TABLE IF NOT EXISTS infer_versions (version INTEGER PRIMARY KEY)")
        found = execute("SELECT max(version) FROM infer_versions").fetchone()[0] or 0
        for version, step in list(enumerate(self.STEPS.values(), 1))[found:]:
            for statement in (*step.split(";"), f"INSERT INTO infer_versions VALUES ({version})"):
                execute(statement)

    def _number(self, statement: str, *values: Any) -> int:
        rows = self.run(statement, *values)
        return (rows[0][0] or 0) if rows else 0
