"""Opens and saves paths whose links are resolved already. A link that appears in one afterwards is not followed."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO

from infer.core.errors import ToolError

PASS_THROUGH = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
MAX_SIZE = 16 << 20  # of a file that is held in memory


class Changed(Exception):
    """Somebody else has saved the file."""


@contextmanager
def explained(action: str, path: str) -> Iterator[None]:
    if not path.strip() or "\0" in path:
        raise ToolError("path must name a file, without NUL characters.")
    try:
        yield
    except Changed:
        raise ToolError(f"{path} has changed since you saw it, and is left as it is. Read it again first.") from None
    except OSError as error:
        raise ToolError(f"Cannot {action} {path}: {error.strerror or error}.") from None


@contextmanager
def parent_of(real: str, create: bool = False) -> Iterator[tuple[int, str]]:
    """The descriptor of the folder that holds `real`, and its name there."""
    *parents, name = real.split("/")[1:]
    folder = os.open("/", PASS_THROUGH)
    try:
        for parent in parents:
            if create and not os.access(parent, os.F_OK, dir_fd=folder):
                os.mkdir(parent, dir_fd=folder)
            outer, folder = folder, os.open(parent, PASS_THROUGH, dir_fd=folder)
            os.close(outer)
        yield folder, name or "."
    finally:
        os.close(folder)


def open_file(real: str) -> BinaryIO:
    with parent_of(real) as (folder, name):
        _require_regular(os.stat(name, dir_fd=folder, follow_symlinks=False))  # merely opening a device may act on it
        file = open(name, "rb", opener=partial(_open_in, folder))  # noqa: SIM115
    _require_regular(os.fstat(file.fileno()))
    return file


def load(real: str) -> bytes | None:
    """The content of a file that is about to be changed. None if there is no such file."""
    try:
        with open_file(real) as file:
            data, mode = file.read(MAX_SIZE + 1), os.fstat(file.fileno()).st_mode
    except FileNotFoundError:
        return None
    if len(data) > MAX_SIZE:
        raise OSError(f"it is larger than {MAX_SIZE >> 20} MiB. Use a command such as sed")
    if not mode & 0o222 or not os.access(real, os.W_OK):
        raise OSError("it is read-only")
    return data


def save(real: str, before: bytes | None, after: bytes) -> None:
    """Put `after` in a file that still holds `before`. If that fails, the file is as it was."""
    draft = f".infer-{os.urandom(4).hex()}.tmp"
    with parent_of(real, create=True) as (folder, name):
        try:
            opener = partial(_open_in, folder, mode=0o666 if before is None else 0o600)
            with open(draft, "xb", opener=opener) as file:
                file.write(after)
                file.flush()
                can_stand_in = before is None or _take_identity(file.fileno(), real)
                os.fsync(file.fileno())
            if load(real) != before:
                raise Changed
            if not (can_stand_in and _rename(folder, draft, name)):
                _overwrite(folder, draft, name, before or b"", after)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft, dir_fd=folder)


def _open_in(folder: int, name: str, flags: int, mode: int = 0o600) -> int:
    return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY, mode, dir_fd=folder)


def _require_regular(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise OSError("it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not a regular file")


def _take_identity(draft: int, real: str) -> bool:
    """Whether the draft now has all that the file has: owner, mode and attributes. It cannot have its hard links."""
    with open_file(real) as file:
        status = os.fstat(file.fileno())
        try:
            os.fchown(draft, status.st_uid, status.st_gid)
            os.fchmod(draft, stat.S_IMODE(status.st_mode))
            for attribute in os.listxattr(file.fileno()) if hasattr(os, "listxattr") else ():
                os.setxattr(draft, attribute, os.getxattr(file.fileno(), attribute))
        except OSError:
            return False
    return status.st_nlink == 1


def _rename(folder: int, draft: str, name: str) -> bool:
    try:
        os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
    except OSError as error:
        if error.errno != errno.EBUSY:  # a file that is mounted into a container
            raise
        return False
    return True


def _overwrite(folder: int, draft: str, name: str, before: bytes, after: bytes) -> None:
    """If the process dies here, or not even the old content can be written back, the draft stays, and is whole."""

    def fill(content: bytes) -> None:
        with open(name, "r+b", opener=partial(_open_in, folder)) as file:
            file.write(content)
            file.truncate()
            os.fsync(file.fileno())

    try:
        fill(after)
    except BaseException:
        try:
            fill(before)
        except OSError as error:
            os.rename(draft, f"{draft}.kept", src_dir_fd=folder, dst_dir_fd=folder)
            raise OSError(f"{error.strerror}. Its new content is in {draft}.kept, beside it") from None
        raise
