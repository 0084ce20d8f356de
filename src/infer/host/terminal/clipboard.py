"""The clipboard of the person at the terminal."""

import base64
import os
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from infer.core.errors import InferError
from infer.host.files import write_private
from infer.host.files.attachments import image_type

PROGRAMS = ("pbcopy", "wl-copy", "xclip -selection clipboard", "xsel --clipboard --input")
IMAGE_READERS = ("pngpaste -", "wl-paste --type image/png", "xclip -selection clipboard -target image/png -out")
TEXT_READERS = ("pbpaste", "wl-paste --no-newline", "xclip -selection clipboard -out", "xsel --clipboard --output")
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


def paste(env: Mapping[str, str], home: Path) -> Path | str:
    """The clipboard's image, as a file, or else its text."""
    data = _first_output(IMAGE_READERS, env)
    if kind := image_type(data):
        write_private(path := home / f".cache/infer/output/clipboard-{os.urandom(3).hex()}.{kind}", data)
        return path
    if data := _first_output(TEXT_READERS, env):
        return data.decode(errors="replace")
    raise InferError("The clipboard is empty or out of reach. It needs wl-clipboard, xclip or pngpaste.")


def _first_output(programs: tuple[str, ...], env: Mapping[str, str]) -> bytes:
    for words in map(str.split, programs):
        with suppress(OSError, subprocess.SubprocessError):
            return subprocess.check_output(
                words, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=PATIENCE
            )
    return b""
