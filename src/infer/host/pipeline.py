"""Who is at the other end of stdin: a producer, which will write or end, or whoever started us, who may do neither."""

import os
import stat
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Process(NamedTuple):
    parent: int
    group: int
    writes: bool | None  # to our stdin; None where its files cannot be seen, as under sudo


def has_producer() -> bool:
    """Whether stdin is a pipe whose writers are all beside us, and none is among those who started us.

    Where no writer can be seen, it may be any in our process group that keeps its files from us.
    """
    if not stat.S_ISFIFO(os.fstat(0).st_mode):
        return False
    table = dict(_from_proc() if sys.platform == "linux" else _from_ps())
    writers = {pid for pid, each in table.items() if each.writes}
    unseen = {pid for pid, each in table.items() if each.writes is None and each.group == os.getpgrp()}
    suspects = writers or unseen - {os.getpid()}
    return bool(suspects) and suspects.isdisjoint(_lineage(table))


def _lineage(table: dict[int, Process]) -> list[int]:
    pids = [os.getpid()]
    while pids[-1] in table and table[pids[-1]].parent not in pids:
        pids.append(table[pids[-1]].parent)
    return pids


def _from_proc() -> Iterator[tuple[int, Process]]:
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended
            state, parent, group = (folder / "stat").read_bytes().rpartition(b")")[2].split()[:3]
            if state != b"Z":
                yield int(folder.name), Process(int(parent), int(group), _writes_to_stdin(folder))


def _writes_to_stdin(process: Path) -> bool | None:
    pipe = os.readlink("/proc/self/fd/0")
    try:
        for link in (process / "fd").iterdir():
            with suppress(FileNotFoundError):  # closed meanwhile
                if os.readlink(link) == pipe and link.lstat().st_mode & stat.S_IWUSR:
                    return True
    except PermissionError:
        return None
    return False


def _from_ps() -> Iterator[tuple[int, Process]]:
    listing = ["/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="]
    done = subprocess.run(listing, capture_output=True, check=False, start_new_session=True)  # or it is a suspect
    for pid, parent, group in (map(int, line.split()) for line in done.stdout.splitlines()):
        yield pid, Process(parent, group, None)
