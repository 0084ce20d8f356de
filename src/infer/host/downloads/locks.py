"""Locks that end with their process."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from infer.core.cancel import Cancel
from infer.host.files import try_lock

POLL_SECONDS = 0.05


def open_private(path: Path) -> IO[str]:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600))


@contextmanager
def turn_to_set_up(name: str, store: Path, notify: Callable[[str], None], cancel: Cancel) -> Iterator[IO[str]]:
    with open_private(Path(f"{store}.lock")) as lock:
        if not try_lock(lock.fileno()):
            notify(f"Waiting for another infer, which is setting up {name}.")
            while not try_lock(lock.fileno()):
                cancel.sleep(POLL_SECONDS)
        yield lock
