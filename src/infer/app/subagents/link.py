"""What passes between an agent and its subagent in a pane. It goes by two named pipes, and never as keys."""

import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from infer.app.profiles import Profile
from infer.core.subagent import Task
from infer.host.settings.layers import Settings

DOWN, UP = "down", "up"


class Handover(NamedTuple):
    """The first thing that the subagent hears. Prompts follow."""

    settings: Settings
    profile: Profile
    task: Task
    system: str
    kits: tuple[str, ...]
    depth: int
    conversation: str
    parent: str


class Standing(NamedTuple):
    """How things are with the parent. The subagent sends an empty one to ask, before each request and call."""

    mode: str = ""
    writes: bool = False
    limit: str = ""  # why nothing more may be spent


class Asking(NamedTuple):
    """A question to the user has opened in the pane, or closed."""

    is_open: bool


class Answered(NamedTuple):
    """One for each prompt."""

    failure: str = ""


class Link:
    def __init__(self, reads: Path, writes: Path) -> None:
        self._in = Connection(os.open(reads, os.O_RDONLY), writable=False)
        self._out = Connection(os.open(writes, os.O_WRONLY), readable=False)
        self._sending = threading.Lock()

    def send(self, news: object) -> None:
        """If the other side has gone, `heard` ends, so that is dealt with once."""
        with self._sending, suppress(OSError):
            self._out.send(news)

    def heard(self) -> Iterator[object]:
        with self._in, suppress(EOFError, OSError):
            while True:
                yield self._in.recv()

    def close(self) -> None:
        with self._sending:
            self._out.close()
