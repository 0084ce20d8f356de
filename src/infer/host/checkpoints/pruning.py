"""Keeping the stores within their limits. The oldest goes first."""

from pathlib import Path

from infer.host.checkpoints.index import Index
from infer.host.checkpoints.store import MB, CheckpointStore
from infer.host.checkpoints.versions import digest_of
from infer.host.checkpoints.watchers import is_held, is_running
from infer.host.files import stamp

SWEEP_EVERY = 20  # turns; a sweep reads every digest


def prune(store: CheckpointStore, index: Index, latest: int) -> None:
    room = store.settings["checkpoints.max_store_mb"] * MB
    turns = [turn for (turn,) in store.db.execute("SELECT id FROM turns WHERE id != ? ORDER BY id", [latest])]
    surplus = max(len(turns) + 1 - store.settings["checkpoints.max_turns"], 0)
    _drop(store, turns[:surplus])
    _drop_other_workspaces(store, room - _size(store))
    if latest % SWEEP_EVERY == 0 or _size(store) > room:
        _sweep(store, index)
    while turns and _size(store) > room:
        quarter = len(turns) // 4 + 1
        _drop(store, turns[:quarter])
        _sweep(store, index)
        del turns[:quarter]


def _drop(store: CheckpointStore, turns: list[int]) -> None:
    ended = [[turn] for turn in turns if not is_running(store, turn)]
    store.db.executemany("DELETE FROM changes WHERE turn = ?", ended)
    store.db.executemany("DELETE FROM turns WHERE id = ?", ended)


def _sweep(store: CheckpointStore, index: Index) -> None:
    changed = {digest_of(version) for row in store.db.execute("SELECT before, after FROM changes") for version in row}
    unused = {digest for (digest,) in store.db.execute("SELECT digest FROM contents")} - changed - index.digests()
    store.db.executemany("DELETE FROM contents WHERE digest = ?", [[digest] for digest in unused])


def _size(store: CheckpointStore) -> int:
    tables = "pragma_page_count, pragma_freelist_count, pragma_page_size"
    query = f"SELECT (page_count - freelist_count) * page_size FROM {tables}"
    return int(store.db.execute(query).fetchone()[0])


def _drop_other_workspaces(store: CheckpointStore, room: int) -> None:
    others = [folder / store.file.name for folder in store.folder.parent.iterdir() if folder != store.folder]
    for (_, _, size, _), file in sorted(((found, file) for file in others if (found := stamp(file))), reverse=True):
        room -= size
        if room < 0 and not _in_use(file.parent):
            import shutil

            shutil.rmtree(file.parent, ignore_errors=True)


def _in_use(folder: Path) -> bool:
    return any(map(is_held, [folder / "lock", *folder.glob("turn-*")]))
