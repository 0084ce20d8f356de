"""One user's saved conversations, in any type of store."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import InferError, UsageError
from infer.core.log import Log
from infer.core.messages import Message
from infer.host.conversations.folder import FolderArchive
from infer.host.users import first_user

if TYPE_CHECKING:
    from infer.host.conversations.contract import Archive, SavedLog
    from infer.host.conversations.summary import Summary

LONGEST_ID = 200  # bytes


def new_id() -> str:
    digits = os.urandom(16).hex()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"  # a UUID, without the import


def id_for(name: str) -> str:
    """The name itself if a file can have it, and otherwise one that stands for it alone."""
    if name.isprintable() and "/" not in name and not name.startswith(".") and len(name.encode()) <= LONGEST_ID:
        return name
    from hashlib import sha256

    readable = "".join(char if char.isalnum() else "-" for char in name[:40]).strip("-")
    return f"{readable}-{sha256(name.encode(errors='surrogatepass')).hexdigest()[:16]}".lstrip("-")


class Store:
    def __init__(self, settings: Settings, user: str) -> None:
        self._home = settings.home
        self.archive = open_archive(settings, settings["storage.type"])
        self._shelf = "" if user in ("", first_user(settings)) else f"users/{id_for(user)}/"

    def key_of(self, conversation: str, parent: str = "") -> str:
        """A subagent's log is kept under its parent, where no listing shows it."""
        return (self._subagents_of(parent) if parent else self._shelf) + id_for(conversation)

    def ids(self) -> list[str]:
        return self.archive.ids(self._shelf)

    def open(self, conversation: str, notify: Callable[[str], None]) -> "SavedLog":
        return self.archive.open(self.key_of(conversation), notify)

    def add(self, entries: Iterable[Message]) -> str:
        """Save a new conversation, and return its id."""
        conversation = new_id()
        self.archive.prepare(self.key_of(conversation))
        self.open(conversation, lambda text: None).append(*entries)
        return conversation

    def recent(self, workspace: Path | None = None, skip: int = 0) -> Iterator["Summary"]:
        """The latest first; with a workspace, those that were last continued there."""
        from itertools import islice

        if workspace:
            return islice(self.archive.latest(self._shelf, workspace=str(workspace)), skip, None)
        return self.archive.latest(self._shelf, skip)

    def search(self, words: Sequence[str]) -> Iterator[tuple["Summary", str]]:
        """Those in which all the words were said, the latest first, each with a passage."""
        from infer.host.conversations.search import search

        return search(self.archive.mentioning(self._shelf, words), words)

    @contextmanager
    def editing(self, conversation: str, notify: Callable[[str], None]) -> Iterator[Log]:
        """Sole use of a saved log, which keeps its place among the recent ones."""
        saved = self.open(conversation, notify)
        if saved.updated() is None:
            raise InferError(f"The conversation {conversation} has been deleted.")
        with saved.exclusively(Cancel()):
            before = saved.updated()
            yield Log(saved.read(), saved.append)
            if before:
                saved.backdate(before)

    def delete(self, conversation: str, notify: Callable[[str], None]) -> None:
        """With its subagents' logs. A turn that is running ends first, or its next step would bring the log back."""
        from infer.host.checkpoints.store import forget_prompts

        with self.open(conversation, notify).exclusively(Cancel()):
            self.archive.remove(self.key_of(conversation), self._subagents_of(conversation))
        try:
            forget_prompts(self._home, conversation)
        except InferError as error:
            notify(str(error))

    def _subagents_of(self, conversation: str) -> str:
        return f"{self._shelf}subagents/{id_for(conversation)}/"


def open_archive(settings: Settings, kind: str) -> "Archive":
    if kind == "jsonl":
        return FolderArchive(settings.path("storage.jsonl.path"), settings.home)
    from infer.host.conversations.databases.archive import DatabaseArchive
    from infer.host.conversations.databases.choice import open_database

    return DatabaseArchive(open_database(settings, kind), settings["storage.lease_seconds"])


def sqlite_path(settings: Settings) -> Path:
    if not (url := settings["storage.sqlite.url"]):
        return settings.path("storage.sqlite.path")
    if not url.startswith("sqlite:///"):
        raise UsageError("storage.sqlite.url must be like sqlite:///var/lib/infer/conversations.db.")
    return Path("/", url.removeprefix("sqlite:").lstrip("/"))


def sqlite_files(settings: Settings) -> list[str]:
    """The store and the files that SQLite keeps beside it, if that is the type in use."""
    if settings["storage.type"] != "sqlite":
        return []
    return [os.path.realpath(sqlite_path(settings)) + ending for ending in ("", "-wal", "-shm", "-journal")]
