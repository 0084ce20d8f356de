"""The user's own text editor."""

import shlex
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from infer.core.errors import InferError


def edit_text(text: str, suffix: str, env: Mapping[str, str], *, strip: bool = True) -> str:
    """The text as the user saved it. The editor takes the terminal, and InferError means that it failed."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"draft{suffix}")
            path.write_text(f"{text}\n", "utf-8", "replace")
            edit_file(path, env)
            saved = path.read_text("utf-8-sig", "replace")
    except OSError as error:
        raise InferError(f"The text is unchanged: {error.strerror}. Check TMPDIR and EDITOR.") from None
    return saved.strip() if strip else saved.removesuffix("\n")


def edit_file(path: Path, env: Mapping[str, str]) -> None:
    editor = env.get("VISUAL") or env.get("EDITOR") or "vi"
    line = f"{editor} {shlex.quote(str(path))}"
    with open("/dev/tty", "r+b", buffering=0) as terminal:
        status = subprocess.call(line, shell=True, env=env, stdin=terminal, stdout=terminal, stderr=terminal)
    if status or not path.exists():
        raise InferError(f"{editor} failed, so the text is unchanged. Set EDITOR to your editor.")
