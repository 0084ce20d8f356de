"""The workspace's files at one moment. Two of these tell what a command did."""

import os
import stat
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from infer.core.context import Context
from infer.host.sandbox.boundary import HIDDEN, NOT_SEARCHED, Boundary
from infer.rules.code_blocks.blocks import NAME

MAX_WALKED = 2000
MAX_LISTED = 30
LEFT_EMPTY = "Left empty"
UNCHANGED = "[No file changed.]"
SKIPPED = (*NOT_SEARCHED, "__pycache__", ".infer")


class Stamp(NamedTuple):
    size: int
    modified: int


class Snapshot:
    def __init__(self, ctx: Context, about: str = "") -> None:
        """The paths that stand in `about` are included even in a workspace too large to walk."""
        boundary = ctx.use(Boundary.of)
        walked = list(islice(_walk(boundary), MAX_WALKED))
        self.is_whole = len(walked) < MAX_WALKED
        if not self.is_whole:
            paths = (path for path in _words(about) if _is_plain(boundary, path))
            walked += filter(None, (_stamped(boundary, path) for path in paths))
        self.stamps = dict(walked)  # by relative path; a folder's ends in a slash

    @property
    def files(self) -> list[str]:
        return [path for path in self.stamps if not path.endswith("/")]

    def listing(self) -> str:
        """Files, and folders that have none."""
        parents = {os.path.dirname(path.rstrip("/")) + "/" for path in self.stamps}
        return _listed(path for path in self.stamps if path not in parents)

    def named_in(self, text: str) -> list[str]:
        """The files whose path stands in the text, or else whose name does."""
        words = _words(text) | {path for path in self.files if not NAME.fullmatch(path) and path in text}
        names = {os.path.basename(word) for word in words - self.stamps.keys()}
        return [path for path in self.files if path in words or os.path.basename(path) in names]

    def changes_since(self, before: "Snapshot") -> tuple[list[str], str]:
        """The paths that were written, and a report for the model. Both are empty where it cannot be known."""
        if not (self.is_whole and before.is_whole):
            return [], ""
        written = [path for path, stamp in self.stamps.items() if before.stamps.get(path) != stamp]
        lists = {
            "Written": written,
            "Removed": [path for path in before.stamps if path not in self.stamps],
            LEFT_EMPTY: [path for path in written if not path.endswith("/") and self.stamps[path].size <= 1],
        }
        report = "\n".join(f"[{verb}: {_listed(paths)}]" for verb, paths in lists.items() if paths)
        return written, report or UNCHANGED


def _listed(paths: Iterable[str]) -> str:
    names = list(paths)
    return ", ".join(names[:MAX_LISTED]) + f" and {len(names) - MAX_LISTED} more" * (len(names) > MAX_LISTED)


def _words(text: str) -> set[str]:
    return {word.removeprefix("./") for word in NAME.findall(text)}


def _is_plain(boundary: Boundary, path: str) -> bool:
    """Whether it lies in the workspace, with no link on the way."""
    return os.path.realpath(full := f"{boundary.workspace}/{path}") == full


def _walk(boundary: Boundary) -> Iterator[tuple[str, Stamp]]:
    """Shallow paths first."""
    folders = [""]
    for folder in folders:
        try:
            names = sorted(os.listdir(f"{boundary.workspace}/{folder}"))
        except OSError:
            continue
        for path, stamp in filter(None, (_stamped(boundary, folder + name) for name in names if name not in SKIPPED)):
            folders += [path] * path.endswith("/")
            yield path, stamp


def _stamped(boundary: Boundary, path: str) -> tuple[str, Stamp] | None:
    """Links are left out, as they may lead anywhere."""
    try:
        status = os.lstat(full := f"{boundary.workspace}/{path}")
    except OSError:
        return None
    if boundary.access(full) == HIDDEN:
        return None
    if stat.S_ISDIR(status.st_mode):
        return f"{path}/", Stamp(0, 0)
    return (path, Stamp(status.st_size, status.st_mtime_ns)) if stat.S_ISREG(status.st_mode) else None
