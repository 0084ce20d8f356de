"""The default archive: a folder with `KEY.jsonl` for each log.

The files' times give their order. An index of names, the oldest first, only saves asking for them all.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from infer.core.errors import InferError
from infer.host.conversations.file import ConversationFile
from infer.host.files import holding, write_private

if TYPE_CHECKING:
    from infer.host.conversations.contract import RawLog
    from infer.host.conversations.summary import Summary
    from infer.host.files.cache import FileCache

SUFFIX = ".jsonl"


def check_version(store: object, found: int, known: int) -> None:
    if found > known:
        raise InferError(f"{store} has format {found}, and this infer knows up to {known}. Upgrade infer to use it.")


class FolderArchive:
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
        from infer.host.files.cache import FileCache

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
