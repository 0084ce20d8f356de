"""The one statement of what may be read and written. Every back end, and the file tools, derive from it."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from infer.core.context import Context, Settings
from infer.core.errors import ToolError
from infer.host.conversations.store import sqlite_files
from infer.host.git import find_repository
from infer.host.sandbox.credentials import credential_stores
from infer.host.users.personal import all_places

HIDDEN, READ, WRITE = "hidden", "read", "write"
PROJECT_SETTINGS = (".infer", ".infer.json", ".infer.md", ".mcp.json")
# inference-gateway's files list these as protected. git and the project's programs still have to read them.
STAY_READABLE = (".git", ".infer", "*.env", ".env", ".env.*", ".env*")
NOT_SEARCHED = (".git", "node_modules", ".venv")


class Boundary:
    """`zones` gives paths their access, outermost first. The innermost zone round a path decides."""

    def __init__(self, settings: Settings, *, for_reading: bool = False) -> None:
        self.settings = settings
        self.home = os.path.realpath(settings.home)
        self.workspace = os.path.realpath(settings.workspace)
        self.cache = os.path.realpath(f"{self.home}/.cache/infer/sandbox") + "/" + _folder_name(self.workspace)
        self.log = settings["session"] and self._absolute(settings["session"])
        self.store = self._absolute(settings["storage.jsonl.path"])
        self.database = sqlite_files(settings)
        self.patterns = [pattern.rstrip("/") for pattern in settings["tools.sandbox.protected_paths"]]
        self.zones = {"/": READ}
        self.protected: list[str] = []  # as named, present or not, and within reach of a command but for this list
        self.credentials: list[str] = []
        self.installation: list[str] = []  # the folders that infer runs from, where they would be writable
        self.is_isolated: bool = settings["sandbox.isolated"]
        self.output = f"{self.cache}-output" if self.is_isolated else f"{self.home}/.cache/infer/output"
        if self.is_isolated:
            self._isolate()
        else:
            self._open_temporary_space()
        if for_reading:
            self._show_workspace()
        else:
            self._open_workspace()
        self._protect_settings()
        self._protect_installation()
        self._hide_credentials()
        self._hide_memory()
        self._open_skills()
        self._protect_patterns()
        self._pin_parents()
        self.zones = dict(sorted(self.zones.items()))

    @classmethod
    def of(cls, ctx: Context) -> "Boundary":
        """For `ctx.use(Boundary.of)`."""
        return cls(ctx.settings)

    def may_read(self, path: str | os.PathLike[str]) -> str:
        """The path with its links resolved, or a ToolError."""
        real = os.path.realpath(self._absolute(os.fspath(path)))
        hidden_by_user = any(self._matches(real, pattern) for pattern in self.patterns if pattern not in STAY_READABLE)
        if self.settings["sandbox.enabled"] and (
            self.access(real) == HIDDEN or within(real, "/proc") or hidden_by_user
        ):
            raise ToolError(f"{path} may hold credentials or is in tools.sandbox.protected_paths, so it is closed.")
        return real

    def may_write(self, path: str | os.PathLike[str]) -> str:
        """The path with its links resolved, or a ToolError."""
        real = self.may_read(path)
        if not self.settings["sandbox.enabled"]:
            return real
        listed = any(self._matches(real, pattern) for pattern in self.patterns)
        if listed or any(within(real, os.path.realpath(protected)) for protected in self.protected):
            raise ToolError(f"{path} is protected: only the user may change it.")
        if any(within(real, folder) for folder in self.installation):
            raise ToolError(f"{path} is part of the running infer. To change it, use one that is installed elsewhere.")
        if self.access(real) != WRITE:
            raise ToolError(f"{path} is outside the writable folders. The user can add to tools.sandbox.directories.")
        return real

    def access(self, real: str) -> str:
        while real not in self.zones:
            real = real.rpartition("/")[0] or "/"
        return self.zones[real]

    def inodes(self) -> list[tuple[int, int] | None]:
        """These change when a path that the boundary rests on appears, or is replaced."""
        closed = [path for path, access in self.zones.items() if access != WRITE]
        return [_inode(path) for path in (*closed, self.workspace, f"{self.workspace}/.git")]

    def make_own_folders(self) -> None:
        """They must be there before a sandbox starts, or it has to start again."""
        own = (f"{self.cache}/tmp", self.output) if self.is_isolated else ()
        for folder in (self.cache, f"{self.home}/.infer", *own):
            with suppress(OSError):
                os.makedirs(folder, 0o700, exist_ok=True)

    def _isolate(self) -> None:
        from infer.host.sandbox.isolation import other_peoples_places

        self.zones |= dict.fromkeys(other_peoples_places(self.settings), HIDDEN)
        self.zones |= {self.cache: WRITE, self.output: READ}

    def _open_temporary_space(self) -> None:
        for folder in {os.path.realpath(name) for name in ("/tmp", self.settings.env.get("TMPDIR") or "/tmp")}:
            if within(self.home, folder) and folder != os.path.realpath("/tmp"):
                continue
            self.zones[folder] = WRITE
            # A tree that holds someone's home or work is no scratch space, though it lies in /tmp.
            for kept in (self.home, self.workspace):
                if within(kept, folder):
                    top = kept[len(folder) + 1 :].partition("/")[0]
                    self.zones[f"{folder}/{top}".rstrip("/")] = READ
        self.zones[self.cache] = WRITE

    def _show_workspace(self) -> None:
        self.zones[self.workspace] = READ
        if not (repository := find_repository(self.workspace)):
            return
        for path in (repository.common_dir, *repository.controls()):  # they may lie in temporary space
            self._protect(path)
        lfs = f"{repository.common_dir}/lfs"  # Git LFS compares a file by way of a copy there
        if os.path.isdir(lfs) and not os.path.islink(lfs) and Boundary(self.settings).access(lfs) == WRITE:
            self.zones[lfs] = WRITE

    def _open_workspace(self) -> None:
        writable = not self.settings["sandbox.read_only"] and not within(self.home, self.workspace)
        self.zones[self.workspace] = WRITE if writable else READ
        for folder in map(self._absolute, self.settings["tools.sandbox.directories"]):
            # A name within a project adds nothing, and a command could have made it a link to anywhere.
            in_project = within(folder, self.workspace) and not within(self.home, self.workspace)
            if not in_project and folder != self.workspace:
                self.zones[os.path.realpath(folder)] = WRITE
        if repository := find_repository(self.workspace):
            is_own = not self.is_isolated and not within(self.home, repository.root)
            if writable and is_own and repository.vouches_for_root():
                self.zones[repository.common_dir] = WRITE
            if repository.root != self.workspace:
                self._protect(f"{self.workspace}/.git")
            for path in repository.controls():
                self._protect(path)

    def _protect_settings(self) -> None:
        for name in (*PROJECT_SETTINGS, self.store, *self.database, self.log, self.settings["config"]):
            if name:
                self._protect(self._absolute(name))

    def _protect_installation(self) -> None:
        """What is put there runs unconfined at the next start."""
        for folder in map(os.path.realpath, (sys.prefix, __file__.rpartition("/infer/host/")[0])):
            if self.access(folder) == WRITE and not within(self.workspace, folder):
                self.zones[folder] = READ
                self.installation.append(folder)

    def _hide_credentials(self) -> None:
        for path in credential_stores(self.home, self.settings.env):
            real = os.path.realpath(path) if os.access(path, os.F_OK) else path
            if self.access(real) == WRITE:
                self.protected.append(real)
            self.zones[real] = HIDDEN
            self.credentials.append(real)
        for needed in (sys.base_prefix, os.path.dirname(__file__).removesuffix("/host/sandbox")):
            if self.access(needed) == HIDDEN:
                self.zones[needed] = READ

    def _hide_memory(self) -> None:
        """A command that could write it would get round the question that comes before `memory_store`."""
        for place in all_places(self.settings):
            if self.access(real := os.path.realpath(place)) != HIDDEN:
                self._protect(place)
                if not within(self.workspace, real) and not within(self.home, real):
                    self.zones[real] = HIDDEN

    def _open_skills(self) -> None:
        """Skills bring scripts, and people keep them beside credentials. A link opens nothing but itself."""
        for parent in (".infer", ".claude", ".config/tmuxai"):
            if os.access(folder := f"{self.home}/{parent}", os.F_OK) or parent == ".infer":
                skills = f"{os.path.realpath(folder)}/skills"
                if self.access(skills) == HIDDEN and not os.path.islink(skills):
                    self.zones[skills] = READ

    def _protect_patterns(self) -> None:
        for pattern in self.patterns:
            if pattern != ".git":  # its hooks and config are protected, and commits need the rest
                for path in self._find(pattern):
                    self._protect(path)
                    if pattern not in STAY_READABLE:
                        self.zones[os.path.realpath(path)] = HIDDEN

    def _protect(self, path: str) -> None:
        real = os.path.realpath(path)
        if self.access(real) == WRITE:
            self.zones[real] = READ
            self.protected.append(real)
        if real != path and self.access(os.path.realpath(os.path.dirname(path))) == WRITE and os.path.islink(path):
            self.protected.append(path)

    def _pin_parents(self) -> None:
        """A zone's root cannot be renamed. Any other folder can, and would carry off what is protected within it."""
        for folder in {path.rpartition("/")[0] or "/" for path in self.zones}:
            while folder not in self.zones and self.access(folder) == WRITE:
                self.zones[folder] = WRITE
                folder = os.path.dirname(folder)

    def _find(self, pattern: str) -> Iterator[str]:
        if "/" in pattern or pattern == ".infer":
            from glob import glob

            yield from glob(self._absolute(pattern), recursive=True, include_hidden=True)
            return
        for parent, folders, files in os.walk(self.workspace):
            yield from (f"{parent}/{name}" for name in folders + files if fnmatchcase(name, pattern))
            folders[:] = [name for name in folders if name not in NOT_SEARCHED and not fnmatchcase(name, pattern)]

    def _matches(self, real: str, pattern: str) -> bool:
        """As in .gitignore, a pattern without a slash matches a name at any depth."""
        if "/" in pattern:
            return fnmatchcase(f"{real}/", f"{self._absolute(pattern)}/*")
        return any(fnmatchcase(name, pattern) for name in real.removeprefix(f"{self.workspace}/").split("/"))

    def _absolute(self, name: str) -> str:
        if name == "~" or name.startswith("~/"):
            name = self.home + name[1:]
        return os.path.normpath(os.path.join(self.workspace, name))


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _inode(path: str) -> tuple[int, int] | None:
    if not os.access(path, os.F_OK):  # most are absent, and this is quicker than an exception
        return None
    try:
        info = os.stat(path)
    except OSError:
        return None
    return info.st_dev, info.st_ino


def _folder_name(path: str) -> str:
    return f"{os.path.basename(path)[:40]}-{int.from_bytes(os.fsencode(path)) % (2**61 - 31):x}"
