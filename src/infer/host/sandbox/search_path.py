"""Where infer looks for the programs that it runs outside the sandbox."""

import os
from collections.abc import Iterable

from infer.core.context import Settings
from infer.host.sandbox.boundary import WRITE, Boundary, within


def safe_path(settings: Settings) -> str:
    """PATH without the folders where a command could have left a program, such as an activated `.venv/bin`."""
    boundary = Boundary(settings)
    is_project = not within(boundary.home, boundary.workspace)

    def is_safe(folder: str) -> bool:
        in_project = is_project and within(folder, boundary.workspace)  # though it may be read-only for this run
        return os.path.isabs(folder) and not in_project and boundary.access(folder) != WRITE

    folders = settings.env.get("PATH", os.defpath).split(":")
    # An empty PATH would stand for the working folder.
    return ":".join(each for each in folders if is_safe(each) and is_safe(os.path.realpath(each))) or os.devnull


def safe_environment(settings: Settings) -> dict[str, str]:
    return {**settings.env, "PATH": safe_path(settings)}


def stand_in_for(settings: Settings, programs: Iterable[str]) -> str:
    """A file that a command could have written, and that PATH puts before one of the installed programs. Or ""."""
    from shutil import which

    path, safe = settings.env.get("PATH", os.defpath), safe_path(settings)
    everywhere = ":".join(os.path.join(settings.workspace, folder) for folder in path.split(":"))
    found = ((which(name, path=everywhere), which(name, path=safe)) for name in programs if "/" not in name)
    return next((first for first, installed in found if installed and first and first != installed), "")
