"""Ending a command with all that it started, even what left its process group."""

import os
import sys

SIGKILL = 9
SIGSTOP = 19 if sys.platform == "linux" else 17


def end_tree(leader: int, mark: str) -> None:
    """A daemon has left the group and lost its parent, but still carries `mark` in its environment."""
    _kill(-leader, SIGSTOP)  # or the shell could see its child die first, and go on to its next command
    _end_descendants(leader, mark.encode())
    _kill(-leader)


def end_all(leaders: list[int]) -> None:
    _end_descendants(os.getpid(), b"")
    for leader in leaders:
        _kill(-leader)


def _end_descendants(leader: int, mark: bytes) -> None:
    ended = {os.getpid()}
    while doomed := _family(leader, mark) - ended:  # again and again, since they may fork meanwhile
        for pid in doomed:
            _kill(pid)
        ended |= doomed


def _family(leader: int, mark: bytes) -> set[int]:
    parents, groups = {}, {}
    for name in os.listdir("/proc") if sys.platform == "linux" else ():
        if name.isdigit() and (fields := _read(f"/proc/{name}/stat").rpartition(b")")[2].split()):
            parents[int(name)], groups[int(name)] = int(fields[1]), int(fields[2])
    ours = _with_children({os.getpid()}, parents)
    if not mark:
        return ours
    marked = {pid for pid in ours if groups.get(pid) == leader or mark in _read(f"/proc/{pid}/environ").split(b"\0")}
    return _with_children(marked, parents)


def _with_children(pids: set[int], parents: dict[int, int]) -> set[int]:
    while children := {pid for pid, parent in parents.items() if parent in pids} - pids:
        pids |= children
    return pids


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _kill(pid: int, number: int = SIGKILL) -> None:
    try:
        os.kill(pid, number)
    except OSError:
        return
