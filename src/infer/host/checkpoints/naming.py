"""Changed files, as people read them."""

import os

from infer.host.checkpoints.store import Change
from infer.host.terminal import spelled_out

NAMES_SHOWN = 8


def names_of(changes: list[Change]) -> list[str]:
    """A folder is named only if nothing in it is."""
    parents = {os.path.dirname(change.path) for change in changes}
    return sorted({change.path for change in changes} - parents)


def printable(path: str) -> str:
    return spelled_out(os.fsencode(path).decode(errors="backslashreplace")).replace("\n", "\\n")


def in_short(names: list[str]) -> str:
    more = f" and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
    return printable(", ".join(names[:NAMES_SHOWN])) + more
