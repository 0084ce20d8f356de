"""Programs that infer runs for its own work, outside the sandbox."""

import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from infer.core.cancel import Cancel


def module_command(module: str, *arguments: object) -> list[str]:
    """Without -P, a `numpy.py` or a folder named `infer` in the workspace would be run."""
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


@contextmanager
def running(
    command: Sequence[str], cancel: Cancel, seconds: float | None = None, **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """It is killed by a cancel, after `seconds`, or when the block ends. Its output is piped."""
    options.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=False, **options) as process:
        timer = threading.Timer(seconds or 0, process.kill)
        try:
            if seconds:
                timer.start()
            with cancel.on(process.kill):
                yield process
        finally:
            timer.cancel()
            process.kill()
    cancel.check()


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
