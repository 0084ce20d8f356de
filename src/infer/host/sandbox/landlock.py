"""The boundary as Landlock rules. A rule covers a whole tree, so a tree with a hole is granted entry by entry."""

import os
from collections.abc import Iterator
from contextlib import suppress

from infer.host.sandbox.boundary import HIDDEN, WRITE, Boundary, within
from infer.host.sandbox.launch import Launch

DEVICES = [f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")]


def launch(boundary: Boundary, network: bool) -> Launch:
    # A hole in the workspace would close the folder round it to new files, so those are left to the guard.
    # The installation is too large for the guard to keep a copy, and stays open.
    guarded = {*boundary.protected, *boundary.installation} - set(boundary.credentials)
    zones = {path: access for path, access in boundary.zones.items() if path not in guarded}
    hidden = ["/dev", *(path for path, access in zones.items() if access == HIDDEN)]
    closed = [path for path, access in zones.items() if access != WRITE]
    readable = [part for path, access in zones.items() if access != HIDDEN for part in _around(path, hidden)]
    writable = [part for path, access in zones.items() if access == WRITE for part in _around(path, closed)]
    devices = [device for device in DEVICES if boundary.access(device) != HIDDEN]
    rules = {"read": list({*readable, *devices}), "write": list({*writable, *devices})}
    temporary = os.path.realpath(boundary.settings.env.get("TMPDIR") or "/tmp")
    env = {} if temporary in writable else {"TMPDIR": f"{boundary.cache}/tmp"}
    os.makedirs(f"{boundary.cache}/tmp", exist_ok=True)
    return Launch([], {"rules": rules, "network": network}, env)


def _around(path: str, holes: list[str]) -> Iterator[str]:
    """The fewest trees that cover `path` and none of the holes within it."""
    holes = [hole for hole in holes if hole != path and within(hole, path)]
    if not holes:
        yield path
        return
    with suppress(OSError):
        for entry in list(os.scandir(path)):
            if entry.path not in holes and not entry.is_symlink():
                yield from _around(entry.path, holes)
