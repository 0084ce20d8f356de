"""The shape of a folder."""

import heapq
from collections import Counter
from collections.abc import Iterable
from typing import Annotated

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.tools import Effect, tool
from infer.host.text.wording import counted
from infer.kits.search.ripgrep import Ripgrep

DEEPEST, MOST_ENTRIES = 10, 1000

Entry = tuple[str, ...]  # the parts of a path; a folder's ends with a slash


@tool(Effect.READS)
def tree(
    ctx: Context,
    path: str = ".",
    max_depth: Annotated[int, "default 3, at most 10"] = 3,
    max_files: Annotated[int, "default 100, at most 1000"] = 100,
    respect_gitignore: bool = True,
    show_hidden: bool = False,
    pattern: Annotated[str, "only files like this, e.g. *.py"] = "",
) -> str:
    """Show the files under a folder as an indented tree. Empty folders and links are left out."""
    ripgrep = Ripgrep(ctx, path, pattern)
    if not ripgrep.is_folder:
        raise ToolError(f"{path} is a file. Give a folder.")
    flags = ["--no-ignore"] * (not respect_gitignore) + ["--glob=!.?*"] * (not show_hidden)
    sizes = _count_files(ripgrep.files(*flags), min(max(max_depth, 1), DEEPEST))
    limit = min(max(max_files, 1), MOST_ENTRIES)
    highest = heapq.nsmallest(limit, sizes, key=lambda entry: (len(entry), entry))
    entries = sorted(entry for entry in highest if ripgrep.is_open("".join(entry)))
    lines = [ripgrep.shown("") or "./", *(_line(entry, sizes[entry]) for entry in entries)]
    if len(sizes) > limit:
        lines.append(f"[Cut: the deepest {len(sizes) - limit:,} entries are left out. Give a subfolder to see them.]")
    return "\n".join(lines) if entries else "No files."


def _count_files(names: Iterable[str], depth: int) -> Counter[Entry]:
    sizes: Counter[Entry] = Counter()
    for name in names:
        parts = tuple(name.replace("/", "/\0").split("\0")[:depth])
        sizes.update(parts[:end] for end in range(1, len(parts) + 1))
    return sizes


def _line(entry: Entry, files: int) -> str:
    name = entry[-1].encode(errors="replace").decode()
    return "  " * len(entry) + name + (f" ({counted(files, 'file')})" if name.endswith("/") else "")
