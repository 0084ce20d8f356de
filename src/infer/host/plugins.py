"""Where plugins are: entry points of installed packages, and the user's tool files. Every start asks."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from infer.core.context import Settings
from infer.host.files import cached


def entry_points(settings: Settings, group: str) -> dict[str, list[str]]:
    """For each name in a group: what it points to, and the file that says so."""
    listing = cached(settings.home, "entry-points", map(Path, sys.path), _scan)
    return {name: rest for its_group, name, *rest in reversed(listing) if its_group == group}


def tool_folders(settings: Settings) -> list[str]:
    """Weakest first."""
    folders = (f"{place}/.infer/tools" for place in (settings.home, settings.trusted_project) if place)
    return [folder for folder in folders if os.path.isdir(folder)]


def _scan() -> list[list[str]]:
    """`importlib.metadata` takes 20 ms to import, so it reads only the packages that mention our groups."""
    listing = []
    for folder in filter(os.path.isdir, map(os.path.abspath, sys.path)):
        for name in os.listdir(folder) if os.access(folder, os.R_OK) else ():
            if name.endswith((".dist-info", ".egg-info")):
                with suppress(OSError, ValueError, TypeError):
                    listing += _declared(Path(folder, name, "entry_points.txt"))
    return listing


def _declared(file: Path) -> list[list[str]]:
    if b"[infer." not in file.read_bytes():
        return []
    from importlib.metadata import Distribution

    return [[each.group, each.name, each.value, str(file)] for each in Distribution.at(file.parent).entry_points]
