"""The conversation that a user means, and how conversations are listed for them."""

import time

from infer.core.errors import InferError, UsageError
from infer.core.messages import Json
from infer.host.conversations.store import Store, id_for
from infer.host.conversations.summary import Summary

COLUMNS = ("id", "updated", "prompts", "title")
EXAMPLES = 3


def find(store: Store, name: str) -> str:
    """The id for an id, an exact title, or the start of one id."""
    if not name.strip():
        raise UsageError("Name a conversation, by its id or its title.")
    ids = store.ids()
    if id_for(name) in ids:
        return id_for(name)
    titled = [summary.id for summary, _ in store.search([name]) if summary.title == name]
    found = titled or sorted(each for each in ids if each.startswith(name))
    if not found:
        raise InferError(f"There is no conversation {name!r}. `infer conversations list` shows the ids.")
    if len(found) > 1:
        some = ", ".join(found[:EXAMPLES]) + ", ..." * (len(found) > EXAMPLES)
        raise UsageError(f"{name!r} fits {len(found)} conversations. Give one id: {some}")
    return found[0]


def row_of(summary: Summary, exact: bool = False) -> Json:
    return summary._asdict() | {"updated": clock(summary.updated, exact)}


def clock(seconds: float, exact: bool = False) -> str:
    """Local time, to the minute or as ISO 8601. Empty if it is not known."""
    form = "%Y-%m-%dT%H:%M:%S%z" if exact else "%Y-%m-%d %H:%M"
    text = time.strftime(form, time.localtime(seconds)) if seconds else ""
    return f"{text[:-2]}:{text[-2:]}" if exact and text else text
