"""Taking back one turn's changes, and keeping what others have changed since."""

import errno
import stat
from typing import NamedTuple

from infer.host.checkpoints.merge import merge
from infer.host.checkpoints.store import Change, CheckpointStore
from infer.host.checkpoints.versions import ABSENT, UNKNOWN, Copier, digest_of, is_folder, is_saved, mode_of, put

CHANGED_SINCE = "it has changed since"
NEVER_SAVED = "it was too big to save, or unreadable"
NO_WAY_BACK = "it is too big to save, so that could not be taken back"


class Plan(NamedTuple):
    steps: list[Change]  # from what is there now to what it becomes
    merged: set[str]
    left: dict[str, str]  # the reason, by path


def plan(store: CheckpointStore, turn: int, *, force: bool) -> Plan:
    histories: dict[str, list[Change]] = {}
    for change in store.changes(turn):
        histories.setdefault(change.path, []).append(change)
    planned, copier = Plan([], set(), {}), Copier(store)
    for path, history in sorted(histories.items()):
        now, original = copier.save(path), history[0].before
        wanted = original if force else _without(store, history, now)
        if wanted == now:
            continue
        if not is_saved(original if wanted is None else wanted):
            planned.left[path] = NEVER_SAVED
        elif wanted is None:
            planned.left[path] = CHANGED_SINCE
        elif not (is_saved(now) or force):
            planned.left[path] = NO_WAY_BACK
        else:
            planned.steps.append(Change(path, now, wanted))
            if wanted != original:
                planned.merged.add(path)
    return planned


def carry_out(store: CheckpointStore, planned: Plan) -> list[Change]:
    """The steps that were not taken. Removals go from the inside out, and the rest from the outside in."""
    removals = [step for step in reversed(planned.steps) if step.after == ABSENT]
    missed = []
    for step in removals + [step for step in planned.steps if step.after != ABSENT]:
        try:
            put(store, step.path, step.after)
        except OSError as error:
            missed.append(step)
            holds_other_files = error.errno == errno.ENOTEMPTY and step.after == ABSENT
            if not holds_other_files:
                in_the_way = error.errno in (errno.ELOOP, errno.ENOTDIR, errno.EEXIST)
                planned.left[step.path] = (
                    "a link or a file is in its folder's place" if in_the_way else str(error.strerror)
                )
    return missed


def _without(store: CheckpointStore, history: list[Change], now: str) -> str | None:
    """The version `now` with these changes taken out, or None if later ones stand in the way."""
    if now == history[0].before:
        return now
    for _, before, after in reversed(history):
        if now in (before, after) or (after == UNKNOWN and now == ABSENT):
            now = before
        elif is_folder(now) and before == ABSENT and is_folder(after):
            now = ABSENT
        elif not (is_folder(now) and is_folder(before)):
            if not (merged := _merged(store, after, before, now)):
                return None
            now = merged
    return now


def _merged(store: CheckpointStore, base: str, old: str, now: str) -> str | None:
    if not all(stat.S_ISREG(mode_of(version)) and is_saved(version) for version in (base, old, now)):
        return None
    content = merge(*(store.content(digest_of(version)) for version in (base, old, now)))
    mode = mode_of(old if mode_of(now) == mode_of(base) else now)
    return None if content is None else f"{mode:o} {store.keep(content)}"
