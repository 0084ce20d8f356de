"""The file by which a server is found.

The server keeps it locked. The lock ends with the process, so neither a reused process id nor a stranger
on the old port can pass for the server. Clients touch the file to say that a request is coming.
"""

import fcntl
import json
import os
from pathlib import Path
from typing import IO, NamedTuple

from infer.host.downloads.locks import open_private
from infer.host.files import try_lock


class Served(NamedTuple):
    url: str
    api_key: str
    model: str
    context_size: int


class Running(NamedTuple):
    pid: int
    served: Served


def publish(path: Path, served: Served) -> IO[str]:
    """Announce this process as the server, for as long as the returned file is open."""
    draft = path.with_suffix(f".{os.getpid()}")
    file = open_private(draft)
    fcntl.flock(file, fcntl.LOCK_EX)
    json.dump({"pid": os.getpid(), **served._asdict()}, file)
    file.flush()
    draft.replace(path)
    return file


def running(path: Path, *, touch: bool = False) -> Running | None:
    try:
        file = path.open()
    except FileNotFoundError:
        return None
    with file:
        if try_lock(file.fileno(), fcntl.LOCK_SH):
            return None
        if touch:
            os.utime(file.fileno())
        fields = json.load(file)
    return Running(fields.pop("pid"), Served(**fields))
