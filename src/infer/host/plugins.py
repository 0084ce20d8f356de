"""Where plugins are: entry points of installed packages, tool files and skills. Every start asks."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from infer.core.context import Settings
from infer.host.files import cached

# Strongest first. This order keeps both inference-gateway's and ai-webfetch's.
SKILL_PARENTS = ".infer ~/.claude ~/.agents ~/.copilot .github .claude .agents ~/.infer ~/.config/tmuxai"


def entry_points(settings: Settings, group: str) -> dict[str, list[str]]:
    """For each name in a group: what it points to, and the file that says so."""
    listing = cached(settings.home, "entry-points", map(Path, sys.path), _scan)
    return {name: rest for its_group, name, *rest in reversed(listing) if its_group == group}


def tool_folders(settings: Settings) -> list[str]:
    """Weakest first."""
    folders = (f"{place}/.infer/tools" for place in (settings.home, settings.trusted_project) if place)
    return [folder for folder in folders if os.path.isdir(folder)]


def skill_folders(settings: Settings) -> list[str]:
    """Those that exist, strongest first."""
    if settings["agent.skills.directory"]:
        return [str(settings.path("agent.skills.directory"))]
    folders = dict.fromkeys(
        f"{base}/{parent.removeprefix('~/')}/skills"
        for parent in SKILL_PARENTS.split()
        for base in ((settings.home,) if parent[0] == "~" else (settings.workspace, settings.project.folder))
    )
    return [folder for folder in folders if os.access(folder, os.F_OK)]


def may_have_skills(settings: Settings) -> bool:
    return bool(settings["agent.skills.load"] or (settings["agent.skills.enabled"] and skill_folders(settings)))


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
