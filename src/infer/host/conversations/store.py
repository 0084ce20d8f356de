"""The folder of saved conversations: `ID.jsonl` for each, and an index that says whose is where."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from infer.core.context import Settings

BLOCK = 1 << 16


class Listing(NamedTuple):
    id: str
    user: str
    workspace: str
    updated: float


def new_id() -> str:
    digits = os.urandom(16).hex()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"  # a UUID, without the import


class Store:
    def __init__(self, settings: Settings, user: str) -> None:
        self.folder = settings.path("storage.jsonl.path")
        self._index = self.folder / "index"
        self._workspace = str(settings.workspace)
        self._user = user

    def path_of(self, conversation: str) -> Path:
        return self.folder / f"{conversation}.jsonl"

    def touch(self, conversation: str) -> None:
        """Make it the latest. The index only grows, so that processes need no lock to share it."""
        line = json.dumps(Listing(conversation, self._user, self._workspace, round(time.time(), 3))._asdict())
        with open(self._index, "a", opener=lambda path, flags: os.open(path, flags, 0o600)) as index:
            index.write(f"\n{line}")

    def recent(self) -> Iterator[Listing]:
        """The user's conversations, the latest first."""
        seen = set()
        for line in _lines_backwards(self._index):
            try:
                listing = Listing(**json.loads(line))
            except (ValueError, TypeError):
                continue
            if listing.id not in seen and listing.user == self._user and self.path_of(listing.id).exists():
                yield listing
            seen.add(listing.id)

    def latest_here(self) -> str | None:
        return next((listing.id for listing in self.recent() if listing.workspace == self._workspace), None)


def _lines_backwards(path: Path) -> Iterator[bytes]:
    if not path.exists():
        return
    with path.open("rb") as file:
        end, partial = file.seek(0, os.SEEK_END), b""
        while end:
            start = file.seek(max(end - BLOCK, 0))
            partial, *lines = (file.read(end - start) + partial).split(b"\n")
            yield from reversed(lines)
            end = start
        yield partial
