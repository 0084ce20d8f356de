"""What a command's checkpoint leaves out: what can be made again, and bulk that git ignores too."""

import os
import re
from fnmatch import fnmatchcase
from functools import cached_property

from infer.host.checkpoints.versions import read_regular
from infer.host.git import find_repository

NEVER = """
    .git .hg .svn .jj .infer node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .gradle
    .next .nuxt .terraform .DS_Store .coverage
"""
MARKS_OF_GENERATED = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta", "CMakeCache.txt")
OUTPUT_FOLDERS = ("build", "_build", "dist", "target", "out", "obj", "coverage", "htmlcov", ".cache", ".venv", "venv")
OUTPUT_ENDINGS = (".pyc", ".o", ".a", ".so", ".class", ".log", ".swp", ".egg-info", ".tsbuildinfo")
BULK_FILES, BULK_BYTES = 500, 20_000_000


class Scope:
    def __init__(self, workspace: str, database: list[str]) -> None:
        """Merely reading the files of a `database` that this process has open would drop its locks."""
        self._workspace, self._database = workspace, database
        self._never = set(NEVER.split())
        self._repository = find_repository(workspace)
        self._root = self._repository.root if self._repository else workspace
        self._patterns: dict[str, list[str]] = {}

    def leaves_out(self, folder: str, entry: os.DirEntry[str]) -> bool:
        name, is_folder = entry.name, entry.is_dir(follow_symlinks=False)
        if name in self._never:
            return name != "node_modules" or not self._is_tracked(os.path.join(self._workspace, folder, name))
        if self._database and os.path.join(self._workspace, folder, name) in self._database:
            return True
        is_output = name.endswith(OUTPUT_ENDINGS) or (is_folder and name in OUTPUT_FOLDERS)
        if not (is_folder or is_output):
            return False
        path = os.path.join(self._workspace, folder, name)
        generated = is_folder and any(os.access(f"{path}/{mark}", os.F_OK) for mark in MARKS_OF_GENERATED)
        return (generated or (self._is_ignored(path) and (is_output or _is_bulk(path)))) and not self._is_tracked(path)

    def _is_ignored(self, path: str) -> bool:
        """Close to git's rules, which is enough: being ignored never leaves a path out by itself."""
        folder, name = os.path.split(path)
        while len(folder) >= len(self._root):
            for line in reversed(self._patterns_in(folder)):
                pattern = line.removeprefix("!").removeprefix("**/").removesuffix("/*").rstrip("/")
                subject = path[len(folder) :].lstrip("/") if "/" in pattern else name
                pattern = pattern.lstrip("/")
                if subject == pattern or (("*" in pattern or "[" in pattern) and fnmatchcase(subject, pattern)):
                    return not line.startswith("!")
            folder = os.path.dirname(folder) if folder != "/" else ""
        return False

    def _patterns_in(self, folder: str) -> list[str]:
        if folder not in self._patterns:
            lines = _read(f"{folder}/.gitignore").decode("utf-8-sig", "replace").splitlines()
            self._patterns[folder] = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
        return self._patterns[folder]

    def _is_tracked(self, path: str) -> bool:
        """In git's index, a path follows a zero byte and its length."""
        name = re.escape(os.fsencode(os.path.relpath(path, self._root)))
        return bool(re.search(name + rb"(?<=\0." + name + rb")[/\0]", self._git_index, re.DOTALL))

    @cached_property
    def _git_index(self) -> bytes:
        return _read(f"{self._repository.git_dir}/index") if self._repository else b""


def _read(path: str) -> bytes:
    try:
        return read_regular(path)
    except OSError:
        return b""


def _is_bulk(folder: str) -> bool:
    count = size = 0
    for parent, folders, files in os.walk(folder):
        count += len(folders) + len(files)
        if count > BULK_FILES:
            return True
        size += sum(os.path.getsize(path) for name in files if os.path.isfile(path := f"{parent}/{name}"))
    return size > BULK_BYTES
