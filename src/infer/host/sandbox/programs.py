"""One of the user's own commands, such as a hook or a shortcut, run in the conversation's shell."""

import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from infer.core.context import Context
from infer.core.errors import InferError
from infer.host.files import make_private_folder
from infer.host.sandbox.boundary import Boundary
from infer.host.sandbox.shell import Shell


class Finished(NamedTuple):
    output: str  # stdout and stderr, without the middle if they are long
    failure: str = ""  # completes a sentence whose subject is the command; empty if it succeeded

    def report(self, subject: str) -> str:
        return f"{subject} {self.failure}" + (f":\n{self.output}" if self.output else ".")


def run_program(ctx: Context, line: str, seconds: float, escalate: str | None, stdin: str = "") -> Finished:
    """`escalate` is as for the `bash` tool: without it, the command is confined."""
    try:
        with scratch_file(ctx) as source:
            source.write_text(stdin, "utf-8")
            job = ctx.use(Shell).run(f"exec <{shlex.quote(str(source))} || exit; {line}", seconds, escalate).job
    except (InferError, OSError) as error:
        return Finished(str(error), "could not start")
    output = job.output.read().rstrip()
    if job.timed_out:
        return Finished(output, f"timed out after {seconds:g} s")
    return Finished(output, f"exited with status {job.status}" if job.status else "")


@contextmanager
def scratch_file(ctx: Context) -> Iterator[Path]:
    """In a folder that confined commands can read, but not change."""
    make_private_folder(folder := Path(ctx.use(Boundary.of).output))
    with tempfile.NamedTemporaryFile(dir=folder) as file:
        yield Path(file.name)
