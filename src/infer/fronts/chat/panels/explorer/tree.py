"""The workspace as a tree. A folder is read only while it is open."""

import os
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    path: str  # from the workspace
    label: str
    is_folder: bool = False


def entries(root: Path, opened: Container[str], hidden: bool, folder: str = "") -> Iterator[Entry]:
    try:
        names = [name for name in os.listdir(root / folder) if hidden or not name.startswith(".")]
    except OSError:
        return
    indent = "  " * folder.count("/")
    for is_file, _, name in sorted((not os.path.isdir(f"{root}/{folder}{name}"), name.lower(), name) for name in names):
        path = folder + name
        mark = " " if is_file else "▾" if path in opened else "▸"
        yield Entry(path, f"{indent}{mark} {name}", not is_file)
        if not is_file and path in opened:
            yield from entries(root, opened, hidden, f"{path}/")
