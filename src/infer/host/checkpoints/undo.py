"""Undo, as `infer undo`, /undo and /rewind offer it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from typing import NamedTuple

from infer.core.context import Context, Settings
from infer.core.errors import InferError
from infer.core.messages import Json
from infer.host.checkpoints.index import Index
from infer.host.checkpoints.naming import in_short, names_of, printable
from infer.host.checkpoints.restore import NEVER_SAVED, Plan, carry_out, plan
from infer.host.checkpoints.store import Change, CheckpointStore
from infer.host.checkpoints.versions import ABSENT, digest_of, is_saved
from infer.host.checkpoints.watchers import is_running, settle
from infer.host.terminal.tables import table

STANDING = "SELECT id FROM turns WHERE EXISTS (SELECT 1 FROM changes WHERE turn = id AND NOT undone)"
WAYS_ON = (
    "`infer undo show PATH` prints the old content, `--force` restores it anyway, "
    "and `infer undo skip` keeps what is there and goes on to earlier turns."
)


class Report(NamedTuple):
    text: str
    complete: bool = True
    files: Sequence[str] = ()  # those that were changed


def undo(settings: Settings, *, redo: bool = False, force: bool = False, dry_run: bool = False) -> Report:
    """Take back the latest turn that still stands, or with `redo` the latest undo."""
    with _opened(settings) as store:
        return _take_back(store, _latest(store, is_undo=redo), force=force, dry_run=dry_run)


def restore_since(ctx: Context, time: float, ancestors: Mapping[str, float]) -> str:
    """Undo, newest first, this conversation's turns since `time`, and each ancestor's until it was forked."""
    until = {**ancestors, ctx.conversation: float("inf")}
    with _opened(ctx.settings) as store:
        query = f"SELECT id, conversation, time FROM turns WHERE NOT is_undo AND time >= ? AND id IN ({STANDING})"
        rows = store.db.execute(f"{query} ORDER BY id DESC", [time - 0.001]).fetchall()  # the log rounds its times
        turns = [turn for turn, conversation, began in rows if began <= until.get(conversation, 0)]
        return "\n".join(_take_back(store, turn).text for turn in turns) or "No files to restore."


def latest_time(settings: Settings, *, is_undo: bool) -> float:
    """When the turn that is next in line began; 0 if there is none."""
    with _opened(settings) as store:
        query = f"SELECT max(time) FROM turns WHERE is_undo = ? AND id IN ({STANDING})"
        return store.db.execute(query, [is_undo]).fetchone()[0] or 0


def skip(settings: Settings) -> str:
    with _opened(settings) as store:
        changes = store.changes(turn := _latest(store))
        for change in changes:
            store.mark_undone(turn, change.path)
        return f"Kept as they are: {in_short(names_of(changes))}."


def old_content(settings: Settings, path: str) -> bytes:
    """What the file held before the latest turn that changed it."""
    with _opened(settings) as store:
        name = os.path.normpath(os.path.join(store.workspace, path)).removeprefix(f"{store.workspace}/")
        query = "SELECT before FROM changes JOIN turns ON turn = id WHERE path = ? AND NOT is_undo"
        found = store.db.execute(f"{query} ORDER BY undone, turn DESC, changes.rowid", [os.fsencode(name)]).fetchone()
        if not (found and digest_of(found[0]) and is_saved(found[0])):
            raise InferError(f"No earlier content of {printable(path)} is saved. `infer undo list` shows what is.")
        return store.content(digest_of(found[0]))


def standing_turns(settings: Settings) -> list[Json]:
    """Those that can be undone, the next one first."""
    with _opened(settings) as store:
        query = f"SELECT id, time, conversation, title FROM turns WHERE NOT is_undo AND id IN ({STANDING})"
        return [
            {
                "time": datetime.fromtimestamp(time).astimezone().isoformat(timespec="seconds"),
                "conversation": conversation,
                "prompt": title,
                "files": [printable(name) for name in names_of(store.changes(turn))],
            }
            for turn, time, conversation, title in store.db.execute(f"{query} ORDER BY id DESC").fetchall()
        ]


def table_of_turns(settings: Settings) -> str:
    rows = [turn | {"files": in_short(turn["files"])} for turn in standing_turns(settings)]
    return table(rows, ["time", "prompt", "files"]) if rows else "Nothing to undo."


@contextmanager
def _opened(settings: Settings) -> Iterator[CheckpointStore]:
    with closing(CheckpointStore(settings)) as store, store.transaction():
        settle(store, Index(store))  # for a turn that was killed in mid-command
        store.db.commit()
        yield store


def _latest(store: CheckpointStore, *, is_undo: bool = False) -> int:
    if found := store.db.execute(f"{STANDING} AND is_undo = ? ORDER BY id DESC", [is_undo]).fetchone():
        return int(found[0])
    raise InferError(f"There is nothing to {'redo' if is_undo else 'undo'} in {printable(store.workspace)}.")


def _take_back(store: CheckpointStore, turn: int, *, force: bool = False, dry_run: bool = False) -> Report:
    if is_running(store, turn):
        raise InferError("The turn that last changed files here is still running. Stop it or let it end first.")
    query = "SELECT conversation, title, is_undo FROM turns WHERE id = ?"
    conversation, title, was_undo = store.db.execute(query, [turn]).fetchone()
    planned = plan(store, turn, force=force)
    if dry_run:
        return _report(planned, planned.steps, ("Would restore", "Would remove", "Would leave"), was_undo)
    own = store.begin_turn(conversation, title, is_undo=not was_undo)
    for step in planned.steps:
        store.record(own, step)
    store.db.commit()  # what is about to be overwritten is safe from here on
    missed = set(carry_out(store, planned))
    for step in missed:
        store.mark_undone(own, step.path)
    for change in store.changes(turn):
        if planned.left.get(change.path) in (None, NEVER_SAVED):
            store.mark_undone(turn, change.path)
    settle(store, Index(store), known={step.path for step in planned.steps})
    taken = [step for step in planned.steps if step not in missed]
    return _report(planned, taken, ("Restored", "Removed", "Left"), was_undo)._replace(files=names_of(taken))


def _report(planned: Plan, steps: list[Change], verbs: tuple[str, str, str], was_undo: bool) -> Report:
    restore, remove, leave = verbs
    removed = {step.path for step in steps if step.after == ABSENT}
    lines = [
        f"{remove if path in removed else restore} {printable(path)}"
        + ", keeping later edits" * (path in planned.merged)
        for path in names_of(steps)
    ]
    lines += [f"{leave} {printable(path)}: {reason}." for path, reason in planned.left.items()]
    if set(planned.left.values()) - {NEVER_SAVED}:
        lines.append("`infer undo redo --force` overwrites what is there." if was_undo else WAYS_ON)
    return Report("\n".join(lines) or "The files are already as they were.", complete=not planned.left)
