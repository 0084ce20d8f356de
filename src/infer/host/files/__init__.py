"""Files that several processes share: atomic writes, locks, and results cached until their sources change."""

import fcntl
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from infer.core.errors import InferError

T = TypeVar("T")

CLOCK_TICK_NS = 10_000_000


def stamp(path: Path) -> list[int] | None:
    """Differs whenever the file has changed. None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino]


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InferError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InferError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def make_private_folder(folder: Path) -> None:
    """Unlike `mkdir(parents=True)`, this keeps the missing parents private too."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)


def write_private(path: Path, content: str | bytes, mode: int = 0o600) -> None:
    """Readers see the old content or the new, never a part. A symlink stays one."""
    path = Path(os.path.realpath(path))
    make_private_folder(path.parent)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, wait: bool = True) -> Iterator[None]:
    """Hold the lock file `path` against other threads and processes. Without `wait`, raises BlockingIOError."""
    make_private_folder(path.parent)
    with open(path, "ab") as file, holding(file.fileno(), wait):
        yield


@contextmanager
def holding(descriptor: int, wait: bool = True) -> Iterator[None]:
    """As `locked`, for a file that is open."""
    fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    try:
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough while a child that was just forked shares it


def try_lock(descriptor: int, kind: int = fcntl.LOCK_EX) -> bool:
    """The lock lasts until the file is closed."""
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def cached(home: Path, name: str, sources: Iterable[Path], derive: Callable[[], T], version: Any = "") -> T:
    """`derive()`, which returns JSON data, kept in ~/.infer/cache until a source file or `version` changes."""
    import zlib

    stamps = {str(source): stamp(source) for source in sources}
    entry = home / f".infer/cache/{name}-{zlib.crc32(ascii(list(stamps)).encode()):08x}.json"
    key = repr((version, stamps))
    with suppress(OSError, ValueError, TypeError):
        saved_key, saved = json.loads(entry.read_bytes())
        if saved_key == key:
            return saved  # type: ignore[no-any-return]
    # A file written in this tick of the clock could be written again and keep its stamp.
    settled = all(abs(time.time_ns() - each[0]) > CLOCK_TICK_NS for each in stamps.values() if each)
    value = derive()
    if settled and home.is_dir():
        with suppress(OSError):
            write_private(entry, json.dumps([key, value]))
    return value
