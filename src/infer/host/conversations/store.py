"""One user's saved conversations, in any type of store; and the default type, a folder of JSONL files."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import InferError, UsageError
from infer.core.log import Log
from infer.core.messages import Message
from infer.host.conversations.file import ConversationFile
from infer.host.files import holding, write_private
from infer.host.users import first_user

if TYPE_CHECKING:
    from infer.host.conversations.contract import Archive, RawLog, SavedLog
    from infer.host.conversations.summary import Summary
    from infer.host.file_cache import FileCache

SUFFIX = ".jsonl"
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
        return Folder(settings.path("storage.jsonl.path"), settings.home)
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


def check_version(store: object, found: int, known: int) -> None:
    if found > known:
        raise InferError(f"{store} has format {found}, and this infer knows up to {known}. Upgrade infer to use it.")


class Folder:
    """The JSONL archive: `KEY.jsonl` for each log.

    The files' times give their order. An index of names, the oldest first, only saves asking for them all.
    """

    VERSION = 1  # a later format says so in a file named `version`

    def __init__(self, top: Path, home: Path) -> None:
        self._top, self._home = top, home
        if os.access(marker := f"{top}/version", os.F_OK):
            with suppress(OSError, ValueError):  # the folder may hold the user's own files
                check_version(top, int(Path(marker).read_text()), self.VERSION)

    def open(self, key: str, notify: Callable[[str], None]) -> ConversationFile:
        return ConversationFile(self._top / (key + SUFFIX), notify)

    def ids(self, shelf: str) -> list[str]:
        return [name.removesuffix(SUFFIX) for name in _names(self._top / shelf)]

    def all_keys(self) -> list[str]:
        files = (path for path in self._top.rglob(f"[!.]*{SUFFIX}") if path.is_file())
        return [str(path.relative_to(self._top)).removesuffix(SUFFIX) for path in files]

    def latest(self, shelf: str, skip: int = 0, workspace: str = "") -> Iterator["Summary"]:
        from infer.host.conversations.summary import summaries_in

        folder = self._top / shelf
        return summaries_in(folder, _ordered(folder), skip, workspace, self._summaries(folder))

    def mentioning(self, shelf: str, words: Sequence[str]) -> Iterator["RawLog"]:
        from infer.host.conversations.search import files_mentioning

        return files_mentioning(folder := self._top / shelf, _ordered(folder), words)

    def prepare(self, key: str) -> None:
        """The folder may be inside a repository. One that holds other files already is not ours to hide."""
        with suppress(OSError):  # saving the conversation will explain
            if not (self._top / ".gitignore").exists() and not (self._top.is_dir() and os.listdir(self._top)):
                write_private(self._top / ".gitignore", "*\n")

    def touch(self, key: str) -> None:
        shelf, _, conversation = key.rpartition("/")
        with suppress(OSError), _held_index(self._top / shelf) as index:
            index.write(b"\0" + os.fsencode(conversation + SUFFIX))

    def remove(self, key: str, subagents: str) -> None:
        import shutil

        with suppress(FileNotFoundError):
            shutil.rmtree(self._top / subagents)
        (path := self._top / (key + SUFFIX)).unlink(missing_ok=True)
        path.with_name("index").unlink(missing_ok=True)  # an id may be the user's own words
        self._summaries(path.parent).forget(path.name)

    def _summaries(self, folder: Path) -> "FileCache":
        from infer.host.file_cache import FileCache

        return FileCache(self._home, "conversations", folder)


def _names(folder: Path) -> set[str]:
    with suppress(FileNotFoundError):
        return {name for name in os.listdir(folder) if name.endswith(SUFFIX) and name[0] != "."}
    return set()


def _ordered(folder: Path) -> list[str]:
    """The latest first. The index is made anew if it lacks one of the names, or has grown long."""
    from infer.host.conversations.summary import newest_first

    if not (names := _names(folder)):
        return []
    with suppress(OSError), _held_index(folder) as index:
        index.seek(0)
        used = os.fsdecode(index.read()).split("\0")
        order = [name for name in dict.fromkeys(reversed(used)) if name in names]
        if len(order) < len(names) or len(used) > 2 * len(names):
            order = newest_first(folder, _names(folder))
            index.truncate(0)
            index.write(os.fsencode("\0".join(reversed(order))))
        return order
    return newest_first(folder, names)  # a folder that can only be read


@contextmanager
def _held_index(folder: Path) -> Iterator[BinaryIO]:
    descriptor = os.open(folder / "index", os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
    with open(descriptor, "a+b", buffering=0) as index, holding(descriptor):
        yield index
