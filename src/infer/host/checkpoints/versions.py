"""What is at a path, as short text: its mode in octal and the digest of its content. No link is ever followed."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager

from infer.host.checkpoints.store import MB, CheckpointStore

ABSENT = ""
UNKNOWN = "0 unknown"  # a file tool is at work, or was killed at it
UNSAVED = "unsaved"
FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


def mode_of(version: str) -> int:
    return int(version.partition(" ")[0] or "0", 8)


def digest_of(version: str) -> str:
    return version.partition(" ")[2]


def is_folder(version: str) -> bool:
    return version.startswith("4")


def is_saved(version: str) -> bool:
    return UNSAVED not in version


@contextmanager
def entered(workspace: str, folder: str, *, create: bool = False) -> Iterator[int]:
    """A folder's descriptor. Raises OSError if a link lies on the way, as a command may have arranged."""
    descriptor = os.open("/" if folder.startswith("/") else workspace, FOLDER_FLAGS)
    try:
        for name in filter(None, folder.split("/")):
            if create and not os.access(name, os.F_OK, dir_fd=descriptor):
                os.mkdir(name, dir_fd=descriptor)
            outer, descriptor = descriptor, os.open(name, FOLDER_FLAGS, dir_fd=descriptor)
            os.close(outer)
        yield descriptor
    finally:
        os.close(descriptor)


def read_regular(name: str, folder: int | None = None) -> bytes:
    """A pipe in a file's place does not block this."""
    with open(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb", buffering=0) as file:
        return file.readall() or b""


class Copier:
    """Copies files into the store, up to the limits of one checkpoint."""

    def __init__(self, store: CheckpointStore) -> None:
        self._store = store
        self.largest: int = store.settings["checkpoints.max_file_mb"] * MB
        self.room: int = store.settings["checkpoints.max_checkpoint_mb"] * MB

    def save(self, path: str) -> str:
        parent, name = os.path.split(path)
        try:
            with entered(self._store.workspace, parent) as folder:
                return self.save_entry(folder, name, os.lstat(name, dir_fd=folder))
        except OSError:
            return ABSENT

    def save_entry(self, folder: int, name: str, status: os.stat_result) -> str:
        mode = status.st_mode
        if stat.S_ISDIR(mode):
            return f"{mode:o} "
        if not (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
            return ABSENT
        unsaved = f"{mode:o} {UNSAVED}-{status.st_size}-{status.st_mtime_ns}"
        if status.st_size > min(self.largest, self.room):
            return unsaved
        self.room -= status.st_size
        try:
            content = (
                read_regular(name, folder) if stat.S_ISREG(mode) else os.readlink(os.fsencode(name), dir_fd=folder)
            )
        except OSError:
            return unsaved
        return f"{mode:o} {self._store.keep(content)}"


def put(store: CheckpointStore, path: str, version: str) -> None:
    """Make `path` that version. A folder goes only if it is empty."""
    parent, name = os.path.split(path)
    mode = mode_of(version)
    with entered(store.workspace, parent, create=version != ABSENT) as folder:
        present = os.lstat(name, dir_fd=folder).st_mode if _exists(folder, name) else 0
        if stat.S_ISDIR(present) and not is_folder(version):
            os.rmdir(name, dir_fd=folder)
        elif present and not stat.S_ISDIR(present) and (version == ABSENT or is_folder(version)):
            os.unlink(name, dir_fd=folder)
        if is_folder(version):
            with entered(store.workspace, path, create=True) as made:
                os.fchmod(made, stat.S_IMODE(mode))
        elif version != ABSENT:
            _replace(folder, name, mode, store.content(digest_of(version)))


def _replace(folder: int, name: str, mode: int, content: bytes) -> None:
    draft = f".infer-undo-{os.urandom(4).hex()}"
    try:
        if stat.S_ISLNK(mode):
            os.symlink(content, draft, dir_fd=folder)
        else:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600, dir_fd=folder)) as file:
                file.write(content)
                os.fchmod(file.fileno(), stat.S_IMODE(mode))
        os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
    finally:
        if _exists(folder, draft):
            os.unlink(draft, dir_fd=folder)


def _exists(folder: int, name: str) -> bool:
    return os.access(name, os.F_OK, dir_fd=folder, follow_symlinks=False)
