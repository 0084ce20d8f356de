"""A repository's uncommitted changes: listing, staging, discarding and committing them."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.files import make_private_folder
from infer.host.git import find_repository
from infer.host.sandbox.search_path import safe_environment

Area = Literal["Conflicts", "Staged", "Unstaged", "Untracked"]

AREAS: tuple[Area, ...] = ("Conflicts", "Staged", "Unstaged", "Untracked")
MAX_DIFF = 2 << 20
VIEWING = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "diff.suppressBlankEmpty": "false"}
PLAIN_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", "--ignore-submodules=dirty")
CONFLICT_MARK = rb"(?m)^(<{7}|>{7}) "


class Change(NamedTuple):
    area: Area
    letter: str  # as in `git status --short`
    path: str  # from the repository's root
    origin: str = ""  # its name before a rename

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.origin, self.path) if self.origin else (self.path,)


class Diff(NamedTuple):
    hunks: tuple[bytes, ...] = ()
    remark: str = ""  # stands in for hunks where there are none
    header: bytes = b""


class Changes:
    def __init__(self, settings: Settings) -> None:
        if not (repository := find_repository(settings.workspace)):
            raise InferError("This folder is not in a git repository. Make one with `git init`.")
        self.root = Path(repository.root)
        self._settings = settings
        self._env = safe_environment(settings)
        self._git = shutil.which("git", path=self._env["PATH"]) or "git"
        self._running: subprocess.Popen[bytes] | None = None

    def listed(self) -> list[Change]:
        status = self._view("status", "--porcelain", "-z", "--untracked-files=all", "--ignore-submodules=dirty")
        changes, fields = [], iter(os.fsdecode(status).split("\0")[:-1])
        for field in fields:
            letters, path = field[:2], field[3:]
            origin = next(fields) if {"R", "C"} & set(letters) else ""
            if letters == "??":
                changes.append(Change("Untracked", "?", path))
            elif "U" in letters or letters in ("AA", "DD"):
                changes.append(Change("Conflicts", "U", path))
            else:
                sides = zip(AREAS[1:3], letters, strict=True)
                changes += [Change(area, mark, path, origin * (mark == "R")) for area, mark in sides if mark != " "]
        return sorted(changes, key=lambda change: AREAS.index(change.area))

    def diff(self, change: Change) -> Diff:
        if change.area == "Untracked" and (self.root / change.path).is_dir():
            return Diff(remark="A repository of its own, or a link to a folder.")
        against = {
            "Conflicts": ("--ours", "--"),
            "Staged": ("--cached", "--"),
            "Unstaged": ("--",),
            "Untracked": ("--no-index", "--", os.devnull),
        }[change.area]
        shape = ("-U3", "--find-renames", "--src-prefix=a/", "--dst-prefix=b/")
        paths = (f"./{path}" for path in change.paths) if change.path == "-" else change.paths  # "-" is stdin
        patch = self._view(*PLAIN_DIFF, *shape, *against, *paths, config={"core.bigFileThreshold": "16m"})
        header, *hunks = re.split(rb"(?m)^(?=@@ )", patch)
        if len(patch) > MAX_DIFF:
            return Diff(remark=f"The diff is too large to show: over {MAX_DIFF >> 20} MiB.")
        return Diff(tuple(hunks), "" if hunks else _without_lines(change, header), header)

    def stage(self, change: Change, hunk: bytes | None = None) -> None:
        if change.area == "Staged":
            raise InferError("That is staged already.")
        if hunk:
            self._apply(change, hunk, "--cached")
        else:
            self._require_resolved(change)
            self._run("--literal-pathspecs", "add", "--all", "--", *change.paths)

    def unstage(self, change: Change, hunk: bytes | None = None) -> None:
        if change.area != "Staged":
            raise InferError("That is not staged.")
        if hunk:
            self._apply(change, hunk, "--cached", "--reverse")
        else:
            self._unstage(change.paths)

    def stage_all(self) -> None:
        for change in self.listed():
            self._require_resolved(change)
        self._run("add", "--all")

    def unstage_all(self) -> None:
        # By name, since a bare `git reset` would also abandon a merge.
        if paths := tuple(path for change in self.listed() if change.area == "Staged" for path in change.paths):
            self._unstage(paths)

    def require_discardable(self, change: Change) -> None:
        file = self.root / change.path
        if change.area in ("Staged", "Conflicts"):
            raise InferError("Only unstaged and untracked changes can be discarded. Unstage or resolve it first.")
        blocked = any(os.path.lexists(up) and (up.is_symlink() or not up.is_dir()) for up in file.parents)
        if blocked or (file.is_dir() and not file.is_symlink()):
            raise InferError("Discarding this would remove a folder or another file. Move that away first.")

    def discard(self, change: Change, hunk: bytes | None = None) -> Path | None:
        """Returns a copy of the file as it was, unless the change was its deletion."""
        self.require_discardable(change)
        file = self.root / change.path
        copy = self._set_aside(change.path) if os.path.lexists(file) else None
        if hunk:
            self._apply(change, hunk, "--reverse")
        elif change.area == "Untracked":
            file.unlink()
        else:
            self._run("--literal-pathspecs", "restore", "--", change.path)
        return copy

    def commit(self, message: str) -> str:
        """With the user's hooks. Returns the new commit's hash and subject."""
        env = dict(self._settings.env) if os.path.isabs(self._git) else None  # hooks need the project's programs
        self._run("commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message.encode(), env=env)
        return self._view("log", "-1", "--no-show-signature", "--format=%h %s").decode(errors="replace").strip()

    def stop(self) -> None:
        """From any thread: end the git command that is running, and its hooks."""
        if (process := self._running) and process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)

    def _unstage(self, paths: tuple[str, ...]) -> None:
        names = b"\0".join(map(os.fsencode, paths))
        self._run("--literal-pathspecs", "reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=names)

    def _apply(self, change: Change, hunk: bytes, *options: str) -> None:
        is_filtered = not self._view("check-attr", "filter", "--", change.path).endswith((b"unspecified\n", b"unset\n"))
        if change.letter != "M" or is_filtered:
            raise InferError("Hunks apply only to a modified file with no git filter. Take this file whole.")
        diff = self.diff(change)
        if hunk not in diff.hunks:
            raise InferError("The file has changed meanwhile. Look at it again.")
        header = re.sub(rb"(?m)^(old|new) mode .*\n", b"", diff.header)
        self._run("apply", "--whitespace=nowarn", *options, stdin=header + hunk)

    def _require_resolved(self, change: Change) -> None:
        file = self.root / change.path
        if change.area == "Conflicts" and file.is_file() and re.search(CONFLICT_MARK, file.read_bytes()):
            raise InferError(f"{change.path} still has conflict markers. Edit it first.")

    def _set_aside(self, path: str) -> Path:
        make_private_folder(shelf := self._settings.home / ".infer/discarded")
        copy = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=shelf), path)
        make_private_folder(copy.parent)
        shutil.copy2(self.root / path, copy, follow_symlinks=False)
        return copy

    def _view(self, *arguments: str, config: dict[str, str] | None = None) -> bytes:
        """Runs no program that the repository's configuration names, and fetches nothing."""
        keys = os.fsdecode(self._run("config", "--list", "--name-only", "--show-scope", "-z")).split("\0")
        own = (key for scope, key in zip(keys[::2], keys[1::2], strict=False) if scope in ("local", "worktree"))
        drivers = {key.rpartition(".")[0] for key in own if key.startswith("filter.")}
        filters = {f"{driver}.{key}": "" for driver in drivers for key in ("clean", "smudge", "process", "required")}
        overrides = VIEWING | filters | (config or {})
        env = {"GIT_CONFIG_COUNT": str(len(overrides)), "GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": ""}
        for number, (key, value) in enumerate(overrides.items()):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return self._run("--literal-pathspecs", *arguments, env=env)

    def _run(self, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> bytes:
        # In a session of its own, no hook can write over the chat or wait for its keyboard.
        self._running = process = subprocess.Popen(
            [self._git, "-c", "core.fsmonitor=false", *arguments],
            cwd=self.root,
            env={**self._env, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        output, complaint = process.communicate(stdin)
        found_differences = "--no-index" in arguments and process.returncode == 1 and output
        if process.returncode and not found_differences:
            reason = (output + complaint).decode(errors="replace").strip().removeprefix("fatal: ")
            raise InferError(reason or f"git ended with status {process.returncode} and gave no reason.")
        return output


def _without_lines(change: Change, header: bytes) -> str:
    if b"\nBinary files " in header:
        return "A binary or very large file: there are no lines to show."
    if change.area == "Conflicts":
        return "In conflict. Keep, edit or delete the file, then stage it."
    if mode := re.search(rb"\nnew mode (\d+)", header):
        return f"Its mode is now {mode[1].decode()[-3:]}."
    if change.origin:
        return "Renamed, with the same content."
    return "No lines differ." if change.letter == "M" else "An empty file."
