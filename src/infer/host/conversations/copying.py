"""Copying every user's conversations from one store to another."""

from collections import Counter
from collections.abc import Callable

from infer.core.cancel import Cancel
from infer.host.conversations.contract import Archive, SavedLog
from infer.host.conversations.file import NoConversation, line_of

COPIED, PRESENT, DIFFERENT = "copied", "already there", "different"


def copy(source: Archive, target: Archive, notify: Callable[[str], None]) -> Counter[str]:
    """How many logs had each outcome. Nothing in the target is ever replaced."""
    outcomes: Counter[str] = Counter()
    for key in sorted(source.all_keys()):
        target.prepare(key)
        try:
            outcome = _catch_up(source.open(key, notify), target.open(key, notify))
        except NoConversation as error:
            notify(str(error))
            continue
        if outcome == DIFFERENT:
            notify(f"{key} has gone on differently in the two stores, so it was left alone.")
        outcomes[outcome] += 1
    return outcomes


def _catch_up(original: SavedLog, duplicate: SavedLog) -> str:
    entries, updated = original.read(), original.updated()
    if not entries or updated is None:
        return PRESENT
    with duplicate.exclusively(Cancel()):
        present = duplicate.read()
        if any(line_of(ours) != line_of(theirs) for ours, theirs in zip(entries, present, strict=False)):
            return DIFFERENT
        if not (missing := entries[len(present) :]):
            return PRESENT
        duplicate.append(*missing)
        duplicate.backdate(updated)
    return COPIED
