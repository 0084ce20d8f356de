"""Where a repository keeps things, found without running git."""

import os
from collections.abc import Iterator
from typing import NamedTuple

WORKTREES = ".local/share/infer/worktrees"  # those of --worktree; not in ~/.infer, which commands cannot read


class Repository(NamedTuple):
    root: str
    git_dir: str
    common_dir: str  # differs from `git_dir` in a linked worktree

    def vouches_for_root(self) -> bool:
        """Whether the git directory names this work tree as its own. A `.git` file or link may point anywhere."""
        own = os.path.join(self.root, ".git")
        if self.git_dir != self.common_dir:
            inside = os.path.dirname(self.git_dir) == f"{self.common_dir}/worktrees"
            return inside and _target(self.git_dir, "gitdir") == own
        return self.git_dir == own or self.root in _configured(self.git_dir, "worktree", self.git_dir)

    def branch(self) -> str:
        """Or else the start of the commit's id."""
        head = _read(f"{self.git_dir}/HEAD").strip()
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref:") else head[:7]

    def controls(self) -> list[str]:
        """The paths, present or not, that decide which programs git runs."""
        paths = [f"{self.root}/.git"] if os.path.isfile(f"{self.root}/.git") else []
        for folder in _with_submodules(self.common_dir):
            paths += [f"{folder}/{name}" for name in ("config", "config.worktree", "hooks", "commondir")]
            paths += _configured(folder, "hookspath", self.root) + _configured(folder, "path", folder)
            paths += [
                f"{tree}/.git" for tree in _configured(folder, "worktree", folder) if os.path.isfile(f"{tree}/.git")
            ]
            for worktree in _folders(f"{folder}/worktrees"):
                paths += [f"{worktree}/{name}" for name in ("config.worktree", "commondir", "gitdir")]
        return paths


def find_repository(folder: str | os.PathLike[str]) -> Repository | None:
    root = os.path.realpath(folder)
    while True:
        git_dir = _target(root, ".git", "gitdir:") or os.path.join(root, ".git")
        if os.path.exists(f"{git_dir}/HEAD"):
            git_dir = os.path.realpath(git_dir)
            return Repository(root, git_dir, _target(git_dir, "commondir") or git_dir)
        if root == "/":
            return None
        root = os.path.dirname(root)


def _with_submodules(folder: str) -> Iterator[str]:
    is_git_dir = os.path.exists(f"{folder}/HEAD")
    if is_git_dir:
        yield folder
    for inner in _folders(f"{folder}/modules" if is_git_dir else folder):
        yield from _with_submodules(inner)


def _folders(parent: str) -> list[str]:
    try:
        return [entry.path for entry in os.scandir(parent) if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []


def _target(folder: str, file: str, prefix: str = "") -> str:
    """The path that a one-line file points to, or ""."""
    path = _read(f"{folder}/{file}").removeprefix(prefix).strip()
    return path and os.path.realpath(os.path.join(folder, path))


def _configured(git_dir: str, key: str, base: str) -> list[str]:
    """The paths that `key` has in any section of the config."""
    pairs = (line.partition("=") for line in _read(f"{git_dir}/config").split("\n"))
    values = (value.strip().strip('"') for name, _, value in pairs if name.strip().lower() == key)
    return [os.path.normpath(os.path.join(base, value)) for value in values if value]


def _read(path: str) -> str:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        return os.fsdecode(file.read()).replace("\0", "")
