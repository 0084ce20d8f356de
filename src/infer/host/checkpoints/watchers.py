"""Whose change it is. A turn is watching while a command of its runs; what changes at other times is the user's."""

import os
import threading
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from infer.host.checkpoints.index import Index
from infer.host.checkpoints.store import Change, CheckpointStore
from infer.host.files import locked

HEARTBEAT_SECONDS = 0.2


@contextmanager
def lease(store: CheckpointStore, turn: int) -> Iterator[None]:
    """A file that is locked while the turn runs. After a kill, its time says until when that was."""
    path, ended = _lease_file(store, turn), threading.Event()

    def beat() -> None:
        with suppress(OSError):
            while not ended.wait(HEARTBEAT_SECONDS):
                os.utime(path)

    with locked(path):
        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            ended.set()
            path.unlink(missing_ok=True)


def is_running(store: CheckpointStore, turn: int) -> bool:
    return is_held(_lease_file(store, turn))


def is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    try:
        with locked(lock, wait=False):
            return False
    except BlockingIOError:
        return True


def watchers(store: CheckpointStore) -> list[int]:
    return [turn for (turn,) in store.db.execute("SELECT id FROM turns WHERE watching ORDER BY id DESC")]


def set_watching(store: CheckpointStore, turn: int, watching: bool) -> None:
    store.db.execute("UPDATE turns SET watching = ? WHERE id = ?", [watching, turn])


def settle(store: CheckpointStore, index: Index, preferred: int = 0, known: Container[str] = ()) -> None:
    """Record changes since the last scan, but for those to `known` paths, under a turn that is watching."""
    if not (turns := watchers(store)):
        return
    owner = preferred if preferred in turns else turns[0]
    killed = {turn: _last_sign_of_life(store, turn) for turn in turns if not is_running(store, turn)}
    for change in index.scan():
        if change.path not in known and not (owner in killed and _is_later(store, change, killed[owner])):
            store.record(owner, change)
    for turn in killed:
        set_watching(store, turn, False)
        _lease_file(store, turn).unlink(missing_ok=True)


def _last_sign_of_life(store: CheckpointStore, turn: int) -> float:
    path = _lease_file(store, turn)
    return path.stat().st_mtime + 5 * HEARTBEAT_SECONDS if path.exists() else float("inf")


def _is_later(store: CheckpointStore, change: Change, moment: float) -> bool:
    try:
        return os.lstat(os.path.join(store.workspace, change.path)).st_ctime > moment
    except OSError:
        return False


def _lease_file(store: CheckpointStore, turn: int) -> Path:
    return store.folder / f"turn-{turn}"
