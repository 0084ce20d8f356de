"""Programs that infer runs for its own work, outside the sandbox."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from infer.core.cancel import Cancel


def module_command(module: str, *arguments: object) -> list[str]:
    """Without -P, a `numpy.py` or a folder named `infer` in the workspace would be run."""
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


@contextmanager
def running(
    command: Sequence[str], cancel: Cancel, seconds: float | None = None, **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """It is killed by a cancel, after `seconds`, or when the block ends. Its output is piped.

    With `start_new_session`, so are the programs that it has started.
    """
    options.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=False, **options) as process:
        kill = partial(_kill_group, process.pid) if options.get("start_new_session") else process.kill
        timer = threading.Timer(seconds or 0, kill)
        try:
            if seconds:
                timer.start()
            with cancel.on(kill):
                yield process
        finally:
            timer.cancel()
            kill()
    cancel.check()


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # all have ended
        os.killpg(leader, signal.SIGKILL)


def run(
    command: Sequence[str], cancel: Cancel, seconds: float | None, **options: Any
) -> subprocess.CompletedProcess[bytes]:
    """Like `subprocess.run` with both streams captured, but a cancel ends it. Raises TimeoutExpired."""
    with running(command, cancel, stderr=subprocess.PIPE, **options) as process:
        output, complaint = process.communicate(timeout=seconds)
    return subprocess.CompletedProcess(command, process.returncode, output, complaint)


def last_line(complaint: bytes) -> str:
    """Where programs say why they failed."""
    return complaint.decode(errors="replace").strip().rpartition("\n")[2]
