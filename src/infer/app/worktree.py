"""A git worktree and branch for one run, so that the user's own checkout stays as it is."""

import os
import subprocess
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from infer.core.errors import InferError, UsageError
from infer.host.git import WORKTREES, find_repository
from infer.host.sandbox.search_path import safe_environment
from infer.host.settings.layers import Settings


@contextmanager
def worktree(settings: Settings, name: str, notify: Callable[[str], None]) -> Iterator[Settings]:
    """The same settings and trust, with the workspace moved. An earlier run's worktree of that name is used again."""
    if not (repository := find_repository(settings.workspace)):
        raise UsageError(f"--worktree needs a git repository, and {settings.workspace} is in none.")
    root, name = Path(repository.root), name or os.urandom(3).hex()
    branch = f"infer/{name}"
    folder = settings.home.resolve() / WORKTREES / f"{root.name}-{zlib.crc32(bytes(root)):08x}" / name
    _git(settings, root, "check-ref-format", "--branch", branch)
    start = _git(settings, root, "rev-parse", "--revs-only", "HEAD")
    if not start:
        raise UsageError("--worktree starts from the latest commit, and there is none. Commit first.")
    if is_new := not (folder.exists() or _git(settings, root, "branch", "--list", branch)):
        _git(settings, root, "worktree", "add", "-b", branch, str(folder), start)
        if _git(settings, root, "--no-optional-locks", "status", "--porcelain"):
            notify("The worktree starts from the latest commit, without your uncommitted changes.")
    elif not folder.exists():
        with suppress(InferError):  # unlike `prune`, this leaves git's record of the user's own worktrees alone
            _git(settings, root, "worktree", "remove", str(folder))
        _git(settings, root, "worktree", "add", str(folder), branch)
    try:
        yield moved_to(settings, folder / settings.workspace.relative_to(root))
    finally:
        if is_new and _remove_if_untouched(settings, folder, branch, start):
            _git(settings, root, "branch", "-D", branch)
            notify(f"Nothing changed, so the worktree and its branch {branch} are removed.")
        else:
            notify(f"The work is on the branch {branch}, in {folder}")


def refuse_to_leave(settings: Settings, conversation: str, earlier: Path) -> None:
    """A conversation that last worked in a worktree must not go on in the user's own checkout."""
    worktrees = settings.home.resolve() / WORKTREES
    if earlier.is_relative_to(worktrees) and not settings.workspace.resolve().is_relative_to(worktrees):
        root = next((each for each in (earlier, *earlier.parents) if (each / ".git").is_file()), worktrees)
        name = "/".join(root.parts[len(worktrees.parts) + 1 :] or earlier.parts[len(worktrees.parts) + 1 :][:1])
        raise UsageError(
            f"This conversation works in the worktree {name}, not in your checkout.\n"
            f"Go on with `infer agent --worktree {name} --session-id {conversation} TASK`, or begin a new one."
        )


def moved_to(settings: Settings, workspace: Path) -> Settings:
    workspace.mkdir(parents=True, exist_ok=True)  # git has no folder that holds only untracked files
    moved = settings.copy()
    for key in ("session", "prompts.directory", "storage.jsonl.path", "storage.sqlite.path"):
        if settings[key]:
            moved.override(key, str(settings.path(key)))
    moved.workspace = workspace
    return moved


def _remove_if_untouched(settings: Settings, folder: Path, branch: str, start: str) -> bool:
    """Ignored files count as changes: they may be what the task was to make."""
    git = partial(_git, settings, folder)
    # Looking inside a submodule would apply its config, which the model may have written.
    status = ("status", "--porcelain", "--ignored", "--untracked-files=normal", "--ignore-submodules=dirty")
    with suppress(InferError):
        if set(git("rev-parse", "--revs-only", "HEAD", branch).split()) == {start} and not git(*status):
            git("worktree", "remove", str(folder))
            return True
    return False


def _git(settings: Settings, folder: Path, *arguments: str) -> str:
    """This runs outside the sandbox, where nothing that the model wrote may run as a hook."""
    command = ["git", "-C", str(folder), "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", *arguments]
    env = safe_environment(settings)
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        reason = os.fsdecode(done.stderr).strip().rpartition("\n")[2].removeprefix("fatal: ")
        raise InferError(f"--worktree: {reason}")
    return os.fsdecode(done.stdout).strip()
