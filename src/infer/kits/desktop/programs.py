"""The programs that reach the display. They run outside the sandbox, and never through a shell."""

import shutil
import subprocess

from infer.core.context import Settings
from infer.core.errors import ToolError
from infer.host.sandbox.search_path import safe_path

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
    if not (program := shutil.which(name, path=safe_path(settings))):
        raise ToolError(f"Computer use needs {name}. Install it: sudo apt install {PACKAGES.get(name, name)}")
    return program
