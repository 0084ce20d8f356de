"""The programs that reach the display. They run outside the sandbox, and never through a shell."""

import os
import shutil
import subprocess
from pathlib import Path

from infer.core.context import Settings
from infer.core.errors import ToolError

PATIENCE = 20  # seconds
PACKAGES = {"swaymsg": "sway", "ps": "procps"}


def run(settings: Settings, name: str, *arguments: object, stdin: str = "") -> bytes:
    """Its output. Ctrl-C neither reaches it nor leaves it behind, since it may be holding a key down."""
    command = [_find(settings, name), *map(str, arguments)]
    pipe, env = subprocess.PIPE, {**settings.env, "LC_ALL": "C.UTF-8"}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, start_new_session=True) as process:
        try:
            output, complaint = process.communicate(stdin.encode(), PATIENCE)
        except KeyboardInterrupt:
            process.wait(PATIENCE)
            raise
        except subprocess.TimeoutExpired:
            process.kill()
            raise ToolError(f"{name} did not finish in {PATIENCE} s. Is the display responding?") from None
    if process.returncode:
        raise ToolError(f"{name} failed: {' '.join(complaint.decode(errors='replace').split()):.300}")
    return output


def _find(settings: Settings, name: str) -> str:
    """Not in the workspace, where a confined command could have put a program of that name."""
    folders = [Path(folder) for folder in settings.env.get("PATH", os.defpath).split(":") if os.path.isabs(folder)]
    if not settings.home.is_relative_to(settings.workspace):
        folders = [folder for folder in folders if not folder.resolve().is_relative_to(settings.workspace.resolve())]
    if not (program := shutil.which(name, path=":".join(map(str, folders)))):
        raise ToolError(f"Computer use needs {name}. Install it: sudo apt install {PACKAGES.get(name, name)}")
    return program
