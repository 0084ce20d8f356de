"""One workspace's checkpoints: an SQLite file of contents, turns, and the changes that each turn made."""

import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.files import locked, write_private

MB = 1_000_000
FOLDER = ".infer/checkpoints"
SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE contents (digest TEXT PRIMARY KEY, packed BLOB);
CREATE TABLE listings (folder BLOB PRIMARY KEY, listing BLOB);
CREATE TABLE turns (id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, conversation TEXT, title TEXT,
                    is_undo INTEGER, watching INTEGER DEFAULT 0);
CREATE TABLE changes (turn INTEGER, path BLOB, before TEXT, after TEXT, undone INTEGER DEFAULT 0);
CREATE INDEX changes_by_path ON changes (turn, path);
PRAGMA user_version = 1;
COMMIT;
"""


class OutOfOrder(InferError):
    """The store cannot be read or written."""


class Change(NamedTuple):
    """`before` and `after` are versions, as the module of that name writes them."""

    path: str
    before: str
    after: str


class CheckpointStore:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.workspace = os.path.realpath(settings.workspace)
        self.folder: Path = settings.home / FOLDER / _digest(os.fsencode(self.workspace))[:16]
        self.file = self.folder / "store.sqlite"
        self._rollbacks = 0
        with self.exclusively():
            self.db = sqlite3.connect(self.file, timeout=30, check_same_thread=False)
            self.db.execute("PRAGMA synchronous = NORMAL")
            self.db.execute("PRAGMA secure_delete = FAST")
            if not self.db.execute("PRAGMA user_version").fetchone()[0]:
                self.db.executescript(SCHEMA)
            if not (label := self.folder / "workspace").exists():
                write_private(label, os.fsencode(self.workspace))

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        with _explained(self.folder), locked(self.folder / "lock"):
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with self.exclusively(), self.db:
                yield
        except BaseException:
            self._rollbacks += 1
            raise

    def edition(self) -> tuple[int, int]:
        """Differs once what this process remembers of the store may be untrue."""
        return self.db.execute("PRAGMA data_version").fetchone()[0], self._rollbacks

    def keep(self, content: bytes) -> str:
        digest = _digest(content)
        if not self.db.execute("SELECT 1 FROM contents WHERE digest = ?", [digest]).fetchone():
            # A small file gains too little to pay for starting the compressor.
            packed = b"z" + zlib.compress(content, 1) if len(content) > 1024 else b"=" + content
            self.db.execute("INSERT INTO contents VALUES (?, ?)", [digest, packed])
        return digest

    def content(self, digest: str) -> bytes:
        packed: bytes = self.db.execute("SELECT packed FROM contents WHERE digest = ?", [digest]).fetchone()[0]
        return zlib.decompress(packed[1:]) if packed.startswith(b"z") else packed[1:]

    def begin_turn(self, conversation: str, title: str, *, is_undo: bool = False) -> int:
        row = [time.time(), conversation, " ".join(title.split())[:60].encode(errors="replace").decode(), is_undo]
        insert = "INSERT INTO turns (time, conversation, title, is_undo) VALUES (?, ?, ?, ?)"
        return self.db.execute(insert, row).lastrowid or 0

    def record(self, turn: int, change: Change) -> None:
        """Changes to one file are joined, unless someone else changed it in between."""
        path, before = os.fsencode(change.path), change.before
        latest = "SELECT rowid, before, after FROM changes WHERE turn = ? AND path = ? ORDER BY rowid DESC"
        if (last := self.db.execute(latest, [turn, path]).fetchone()) and last[2] == before:
            self.db.execute("DELETE FROM changes WHERE rowid = ?", [last[0]])
            before = last[1]
        if before != change.after:
            self.db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, 0)", [turn, path, before, change.after])

    def changes(self, turn: int) -> list[Change]:
        """Those not yet undone, oldest first."""
        query = "SELECT path, before, after FROM changes WHERE turn = ? AND NOT undone ORDER BY rowid"
        return [Change(os.fsdecode(path), before, after) for path, before, after in self.db.execute(query, [turn])]

    def mark_undone(self, turn: int, path: str) -> None:
        self.db.execute("UPDATE changes SET undone = 1 WHERE turn = ? AND path = ?", [turn, os.fsencode(path)])

    def close(self) -> None:
        self.db.close()


def workspaces(home: Path) -> Iterator[str]:
    """All that have checkpoints."""
    for label in home.glob(f"{FOLDER}/*/workspace"):
        with suppress(FileNotFoundError):  # pruned meanwhile
            yield os.fsdecode(label.read_bytes())


def forget_prompts(home: Path, conversation: str) -> None:
    """The conversation's turns can still be undone."""
    for file in home.glob(f"{FOLDER}/*/store.sqlite"):
        with _explained(file.parent), locked(file.with_name("lock")), closing(sqlite3.connect(file)) as db:
            db.execute("PRAGMA secure_delete = ON")
            with db:
                db.execute("UPDATE turns SET title = '' WHERE conversation = ?", [conversation])
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        remedy = f"Free some space, or remove {folder} if it is damaged."
        raise OutOfOrder(f"Checkpoints are out of order: {error}. {remedy}") from error


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:40]
