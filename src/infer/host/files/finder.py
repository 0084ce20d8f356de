"""A project's files, and those that a few typed letters most likely mean."""

import heapq
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from infer.core.errors import InferError
from infer.host.files.ripgrep import ripgrep

PATIENCE = 3


def list_files(folder: Path, hidden: bool = True) -> list[str]:
    """Relative paths, without those that git ignores. In a vast folder, those found in a few seconds."""
    try:
        command = [ripgrep(), "--no-config", "--files", "--null", "--glob=!.git", *["--hidden"] * hidden]
        found = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE, check=False
        ).stdout
    except subprocess.TimeoutExpired as unfinished:
        found = unfinished.stdout or b""
    except (OSError, InferError):
        return []
    return found.decode(errors="replace").split("\0")[:-1]


def best_matches(query: str, paths: Iterable[str], limit: int) -> list[str]:
    """Paths that hold the query's letters in order. A match in the name beats one in the folder, then short wins."""
    query = query.lower()
    in_order = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, query))).match

    def rank(path: str) -> tuple[object, ...]:
        whole = path.lower()
        name = whole.rpartition("/")[2]
        closeness = 0 if name.startswith(query) else 1 if query in name else 2 if query in whole else 3
        return closeness + (closeness == 3 and not in_order(name)), path[0] == ".", len(path), path

    return heapq.nsmallest(limit, (path for path in paths if in_order(path.lower())), key=rank)
