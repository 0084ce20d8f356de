"""Finding a project's .env files, and noticing when they change."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from infer.host.files import stamp

TEMPLATES = (".example", ".sample", ".template", ".dist")
NOT_SEARCHED = {"node_modules", "__pycache__", "venv", "target", "vendor", "dist", "build"}
SEARCHED_ENTRIES = 2000
LARGEST_FILE = 1 << 20
# Not python-dotenv: what must be masked is the spelling that `cat .env` shows, in lines that it would skip too.
ASSIGNMENT = r"""(?m)^[ \t#]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:(["'`])((?:\\[\s\S]|(?!\2)[^\\])*)\2|(.*))"""


class EnvFiles:
    def __init__(self, workspace: Path) -> None:
        self._workspace = workspace
        self._above = _folders_above(workspace)
        self._stamps: dict[Path, list[int] | None] = {}
        self._searched = False
        self._watch_folder(workspace)
        self._stamps |= {folder / ".env": None for folder in self._above}

    def look_further(self, text: str) -> None:
        """Search the project, the first time and whenever a call or its result speaks of such a file."""
        mentioned = ".env" in text
        if mentioned or not self._searched:
            self._searched = True
            self._search()
        if mentioned:
            self._watch_named(text)

    def changed(self) -> Iterator[tuple[str, str]]:
        """The names and values in the files that are new or have changed."""
        for path, known in self._stamps.items():
            self._stamps[path] = stamp(path)
            if self._stamps[path] != known and os.path.isfile(path):  # reading a named pipe would block
                with suppress(OSError):
                    yield from _variables(path)

    def _search(self) -> None:
        for folder in self._above:
            self._watch_folder(folder)
        folders, budget = deque([str(self._workspace)]), SEARCHED_ENTRIES
        while folders and budget > 0:
            entries = self._watch_folder(folders.popleft())
            budget -= len(entries) + 10  # opening a folder costs about as much as ten entries
            inner = (entry for entry in entries if entry.is_dir(follow_symlinks=False))
            folders += sorted(entry.path for entry in inner if entry.name[0] != "." and entry.name not in NOT_SEARCHED)

    def _watch_named(self, text: str) -> None:
        """`cat a/b/.env`, `cd a/b && cat .env`, and `a/b/.env:KEY=...` from grep."""
        lines = " ".join(line[:500] for line in text.splitlines() if ".env" in line)
        words = re.findall(r"""[^\s\0'"`:;&|<>()=]+""", lines)
        folders = dict.fromkeys(os.path.dirname(word) if ".env" in word else word for word in words)
        for folder in list(folders)[:SEARCHED_ENTRIES]:
            self._watch_folder(os.path.normpath(os.path.join(self._workspace, folder)))

    def _watch_folder(self, folder: Path | str) -> list[os.DirEntry[str]]:
        try:
            entries = list(os.scandir(os.fspath(folder)))
        except OSError:
            return []
        for path in sorted(entry.path for entry in entries if _is_env_file(entry.name)):
            self._stamps.setdefault(Path(path), None)
        return entries


def _is_env_file(name: str) -> bool:
    is_named_so = name.endswith(".env") or name.startswith(".env.")
    return is_named_so and not f".{name.removesuffix('.env')}".endswith(TEMPLATES)


def _folders_above(workspace: Path) -> list[Path]:
    """Up to the repository's root; none outside a repository."""
    for depth, folder in enumerate((workspace, *workspace.parents)):
        if os.path.exists(folder / ".git"):
            return list(workspace.parents[:depth])
    return []


def _variables(path: Path) -> Iterator[tuple[str, str]]:
    """Values as they are spelled in the file. A key that is commented out is still a key."""
    with open(path, "rb") as file:
        content = file.read(LARGEST_FILE)
    text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    for name, quote, quoted, bare in re.findall(ASSIGNMENT, text):
        yield name, quoted if quote else bare.replace("\t#", " #").partition(" #")[0].strip()
