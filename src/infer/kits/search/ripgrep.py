"""ripgrep, kept within the boundary."""

import os
import re
import tempfile
from collections.abc import Generator, Iterator

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.host.files.ripgrep import ripgrep
from infer.host.git import find_repository
from infer.host.processes import running
from infer.host.sandbox.boundary import HIDDEN, Boundary, within
from infer.kits.search import globs

SECONDS = 120
FIXED_FLAGS = ("--no-config", "--no-follow", "--no-messages", "--no-ignore-messages", "--hidden", "--with-filename")
SKIPPED = (".git", "*[\r\n]*")  # in the output, a name with a line break could pass for another


class Ripgrep:
    """Runs over one file or folder. Names are relative to `folder`, as ripgrep prints them."""

    def __init__(self, ctx: Context, path: str, glob: str = "", file_type: str = "") -> None:
        self._ctx = ctx
        self._boundary = ctx.use(Boundary.of)
        real = self._boundary.may_read(path)
        self.is_folder = os.path.isdir(real)
        if not self.is_folder and not os.path.isfile(real):
            raise ToolError(f"There is no file or folder {path}.")
        self.folder, self._target = (real, "") if self.is_folder else os.path.split(real)
        self._prefix = os.path.join(self.folder, "").removeprefix(f"{self._boundary.workspace}/")
        glob = glob.removeprefix(f"{self._boundary.workspace}/")
        self._glob = globs.compiled(glob) if glob and not glob.startswith("!") else None
        self._filters = [*_narrowing(glob, file_type), *(f"--glob=!{each}" for each in self._closed())]

    def shown(self, name: str) -> str:
        """The path as other tools take it."""
        return os.fsencode(self._prefix + name).decode(errors="replace")

    def is_open(self, name: str) -> bool:
        """The last word on what may be shown. It is too slow to ask of every file that is found."""
        try:
            return bool(self._boundary.may_read(os.path.join(self.folder, name)))
        except ToolError:
            return False

    def files(self, *flags: str) -> Iterator[str]:
        return (name for name, _ in self.run("--files", *flags))

    def run(self, *flags: str) -> Generator[tuple[str, bytes], None, None]:
        """For each line of output, the file's name and what follows `--null`'s mark."""
        for line in self._output(flags):
            path, _, rest = line[2:].rstrip(b"\r\n").partition(b"\0")
            name, glob = os.fsdecode(path), self._glob
            if not glob or glob.fullmatch(name) or glob.fullmatch(self._prefix + name):
                yield name, rest

    def _output(self, flags: tuple[str, ...]) -> Iterator[bytes]:
        settings = self._ctx.settings
        # In a repository this flag would bring in the .gitignore files above its root.
        flags += () if find_repository(self.folder) else ("--no-require-git",)
        command = [ripgrep(), *FIXED_FLAGS, *self._filters, *flags, f"./{self._target}"]
        env = {"HOME": str(settings.home), "XDG_CONFIG_HOME": settings.env.get("XDG_CONFIG_HOME", "")}  # git's ignores
        with tempfile.TemporaryFile() as errors:
            with running(command, self._ctx.cancel, SECONDS, cwd=self.folder, env=env, stderr=errors) as process:
                yield from process.stdout or ()
                process.wait()
            errors.seek(0)
            if complaint := errors.read(1000).decode(errors="replace").strip():
                raise ToolError(_explained(complaint))
        if process.returncode < 0:
            raise ToolError(f"The search did not finish within {SECONDS} s. Give a narrower path.")

    def _closed(self) -> Iterator[str]:
        """Patterns for what ripgrep should not even open."""
        yield from SKIPPED
        if self._ctx.settings["sandbox.enabled"]:
            hidden = [path for path, access in self._boundary.zones.items() if access == HIDDEN]
            for path in (*hidden, "/proc", "/sys"):
                if within(path, self.folder):
                    yield f"/{globs.escaped(os.path.relpath(path, self.folder))}"


def _narrowing(glob: str, file_type: str) -> Iterator[str]:
    if glob.startswith("!"):
        yield f"--glob={glob}"
    if file_type:
        yield f"--type={file_type}"
    elif not glob.startswith("!") and (name := re.fullmatch(r"(?:[^{\[\\]*/)?(\*?[\w.{},-]+\*?)", glob)):
        yield from (f"--type-add=wanted:{name[1]}", "--type=wanted")  # spares reading files that `glob` would drop


def _explained(complaint: str) -> str:
    complaint = complaint.removeprefix("rg: ")
    if "regex parse error" in complaint:
        reason = "".join(re.findall(r"(?m)^error: (.*)", complaint)) or "it cannot be parsed"
        return f"The pattern is not a valid regex: {reason}. Put \\ before a literal ( [ {{ * + or ?."
    if "multiline" in complaint:
        return "The pattern has a line break. Set multiline to match across lines."
    if "unrecognized file type" in complaint:
        return f"There is an {complaint}. Use glob instead, such as *.py."
    return complaint
