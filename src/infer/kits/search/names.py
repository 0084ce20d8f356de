"""Searching for files by name."""

import heapq
import os
import re

from infer.core.context import Context
from infer.kits.search.ripgrep import Ripgrep

MOST_FILES = 200


def newest_files(ctx: Context, pattern: str, path: str) -> str:
    if elsewhere := re.fullmatch(r"(?=/|~/|\.\./)([^*?\[{]*/)(.+)", pattern):
        path, pattern = elsewhere[1], f"./{elsewhere[2]}"
    ripgrep = Ripgrep(ctx, path, pattern)
    dated = ((-_modified(f"{ripgrep.folder}/{name}"), name) for name in ripgrep.files())
    newest = heapq.nsmallest(MOST_FILES + 1, dated)
    lines = [ripgrep.shown(name) for _, name in newest[:MOST_FILES] if ripgrep.is_open(name)]
    if len(newest) > MOST_FILES:
        lines.append(f"[Cut after the newest {len(lines)}. There are more: narrow the pattern or the path.]")
    return "\n".join(lines) or "No files match."


def _modified(path: str) -> int:
    try:
        return os.lstat(path).st_mtime_ns
    except OSError:  # it has gone since it was listed
        return 0
