"""One user's saved conversations: a folder with `ID.jsonl` for each.

The files' times give their order. An index of names, the oldest first, only saves asking for them all.
"""

import fcntl
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import InferError
from infer.core.log import Log
from infer.core.messages import Message
from infer.host.conversations.file import ConversationFile, line_of
from infer.host.files import write_private
from infer.host.users import all_users

if TYPE_CHECKING:
    from infer.host.conversations.summary import Summary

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
        self.folder = self._top = settings.path("storage.jsonl.path")
        if user and list(all_users(settings)) != [user]:  # a sole user keeps what they had before they had a name
            self.folder /= f"users/{id_for(user)}"
        self._index = self.folder / "index"

    def create(self) -> None:
        """The folder may be inside a repository. One that holds other files already is not ours to hide."""
        with suppress(OSError):  # saving the conversation will explain
            if not (self._top / ".gitignore").exists() and not (self._top.is_dir() and os.listdir(self._top)):
                write_private(self._top / ".gitignore", "*\n")

    def path_of(self, conversation: str) -> Path:
        return self.folder / f"{id_for(conversation)}{SUFFIX}"

    def ids(self) -> list[str]:
        return [name.removesuffix(SUFFIX) for name in self._names()]

    def open(self, conversation: str, notify: Callable[[str], None]) -> ConversationFile:
        return ConversationFile(self.path_of(conversation), notify)

    def add(self, entries: Iterable[Message]) -> str:
        """Save a new conversation, and return its id."""
        conversation = new_id()
        self.create()
        write_private(self.path_of(conversation), b"".join(map(line_of, entries)))
        return conversation

    def touch(self, conversation: str) -> None:
        """Make it the latest."""
        with suppress(OSError), self._held_index() as index:
            index.write(b"\0" + os.fsencode(conversation + SUFFIX))

    def recent(self, workspace: Path | None = None, skip: int = 0) -> Iterator["Summary"]:
        """The latest first; with a workspace, those that were last continued there."""
        from itertools import islice

        from infer.host.conversations.summary import summaries

        order = self._ordered(names) if (names := self._names()) else []
        if workspace:
            return islice(summaries(self.folder, order, str(workspace)), skip, None)
        return summaries(self.folder, order[skip:])

    def search(self, words: Sequence[str]) -> Iterator[tuple["Summary", str]]:
        """Those in which all the words were said, the latest first, each with a passage."""
        from infer.host.conversations.search import search

        return search(self.folder, words) if self.folder.is_dir() else iter(())

    @contextmanager
    def editing(self, conversation: str, notify: Callable[[str], None]) -> Iterator[Log]:
        """Sole use of a saved log, which keeps its place among the recent ones."""
        file = self.open(conversation, notify)
        if not file.path.exists():
            raise InferError(f"The conversation {conversation} has been deleted.")
        with file.exclusively(Cancel()):
            before = file.path.stat()
            yield Log(file.read(), file.append)
            os.utime(file.path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def delete(self, conversation: str, notify: Callable[[str], None]) -> None:
        """With its subagents' logs. A turn that is running ends first, or its next step would bring the file back."""
        import shutil

        from infer.host.checkpoints.store import forget_prompts

        file = self.open(conversation, notify)
        with file.exclusively(Cancel()):
            with suppress(FileNotFoundError):
                shutil.rmtree(self.folder / "subagents" / id_for(conversation))
            file.path.unlink(missing_ok=True)
        self._index.unlink(missing_ok=True)  # an id may be the user's own words
        try:
            forget_prompts(self._home, conversation)
        except InferError as error:
            notify(str(error))

    def _names(self) -> set[str]:
        with suppress(FileNotFoundError):
            return {name for name in os.listdir(self.folder) if name.endswith(SUFFIX) and name[0] != "."}
        return set()

    def _ordered(self, names: set[str]) -> list[str]:
        """The latest first. The index is made anew if it lacks one of the names, or has grown long."""
        from infer.host.conversations.summary import newest_first

        with suppress(OSError), self._held_index() as index:
            index.seek(0)
            used = os.fsdecode(index.read()).split("\0")
            order = [name for name in dict.fromkeys(reversed(used)) if name in names]
            if len(order) < len(names) or len(used) > 2 * len(names):
                order = newest_first(self.folder, self._names())
                index.truncate(0)
                index.write(os.fsencode("\0".join(reversed(order))))
            return order
        return newest_first(self.folder, names)  # a folder that can only be read

    @contextmanager
    def _held_index(self) -> Iterator[BinaryIO]:
        with open(self._index, "a+b", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as index:
            fcntl.flock(index, fcntl.LOCK_EX)
            try:
                yield index
            finally:
                fcntl.flock(index, fcntl.LOCK_UN)  # a child that was just forked would keep it past the close
