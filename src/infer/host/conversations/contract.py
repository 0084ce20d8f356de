"""What every type of store provides.

A log's key is a shelf and an id, as in `ID`, `users/ann/ID` or `users/ann/subagents/PARENT/ID`.
A shelf is empty or ends with a slash. Times are nanoseconds since 1970.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from infer.core.cancel import Cancel
from infer.core.messages import Message
from infer.host.conversations.summary import Summary

RawLog = tuple[str, bytes, float]  # its id, its JSONL, and when it was last continued, in seconds


class SavedLog(Protocol):
    def read(self) -> list[Message]: ...

    def has_changed(self) -> bool:
        """Whether another has written to it since `read`."""

    def append(self, *entries: Message) -> None:
        """Raises Seized, and writes nothing, if the hold has been lost."""

    def exclusively(self, cancel: Cancel) -> AbstractContextManager[None]:
        """Others wait until the block ends, or its process dies."""

    def seize(self) -> None:
        """End the hold of whoever has it."""

    def updated(self) -> int | None:
        """None if there is no such log."""

    def backdate(self, updated: int) -> None: ...


class Archive(Protocol):
    def open(self, key: str, notify: Callable[[str], None]) -> SavedLog: ...

    def ids(self, shelf: str) -> list[str]: ...

    def all_keys(self) -> list[str]: ...

    def latest(self, shelf: str, skip: int = 0, workspace: str = "") -> Iterator[Summary]:
        """The latest first. With a workspace, those that were last continued there; `skip` counts the others too."""

    def mentioning(self, shelf: str, words: Sequence[str]) -> Iterator[RawLog]:
        """At least those that hold all the words, the latest first."""

    def prepare(self, key: str) -> None:
        """Called before a log is written to."""

    def touch(self, key: str) -> None:
        """Called when the user has added to a log."""

    def remove(self, key: str, subagents: str) -> None:
        """The log, and the shelf of its subagents."""
