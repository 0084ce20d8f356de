"""The clipboard of the person at the terminal."""

import base64
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress

from infer.core.errors import InferError

PROGRAMS = ("pbcopy", "wl-copy", "xclip -selection clipboard", "xsel --clipboard --input")
PATIENCE = 5


def copy(text: str, env: Mapping[str, str]) -> str:
    """Returns what did the copying. A program that has no display fails, and the next one is tried."""
    data = text.encode(errors="replace")
    for name, *options in map(str.split, PROGRAMS):
        if program := shutil.which(name, path=env.get("PATH")):
            with suppress(subprocess.SubprocessError):
                nowhere = subprocess.DEVNULL  # these stay behind to serve the selection, and would hold a pipe open
                command = [program, *options]
                subprocess.run(
                    command, input=data, env=env, stdout=nowhere, stderr=nowhere, timeout=PATIENCE, check=True
                )
                return name
    try:
        with open("/dev/tty", "wb") as terminal:
            terminal.write(b"\x1b]52;c;" + base64.b64encode(data) + b"\a")
    except OSError:
        raise InferError("There is no clipboard here. Install wl-clipboard or xclip, or use /export.") from None
    return "the terminal (OSC 52)"
