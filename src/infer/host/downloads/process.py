"""A download gets a process, so a cancel is immediate and this one stays small. It reports in JSON lines on stdout."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.downloads.locks import open_private
from infer.host.downloads.progress import ProgressBar, size_text
from infer.host.processes import running


def follow(
    settings: Settings, command: list[str], progress: ProgressBar, log: Path, lock: IO[str], cancel: Cancel
) -> int:
    """Run the command to its end, show what it reports, and return its status."""
    env = {**settings.env, "HOME": str(settings.home), "HF_HUB_DISABLE_TELEMETRY": "1"}
    held = [lock.fileno()]  # it may outlive a killed parent by one write
    with (
        open_private(log) as errors,
        running(command, cancel, env=env, stderr=errors, pass_fds=held, start_new_session=True) as process,
        closing(progress),
    ):
        for fields in map(json.loads, process.stdout or ()):
            if "error" in fields:
                raise InferError(fields["error"])
            progress.show(**fields)
    return process.returncode


@contextmanager
def filling(store: Path) -> Iterator[tuple[Path, Path]]:
    """In that process: a folder where downloads wait to be resumed, and the path that becomes `store` once whole."""
    work = Path(f"{store}.partial")
    result = work / "result"
    shutil.rmtree(result, ignore_errors=True)
    try:
        yield work, result
    except InferError as error:
        _report(error=str(error))
    else:
        result.replace(store)
        shutil.rmtree(work)


def stage(name: str) -> Callable[[int, int], None]:
    return lambda done, total: _report(stage=name, done=done, total=total)


def need_space(folder: Path, needed: float) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise InferError(
            f"The model needs {size_text(needed)} of disk space, and {size_text(free)} is free.\n"
            "Make room, or set local.directory to a folder on another disk."
        )


def _report(**fields: object) -> None:
    print(json.dumps(fields), flush=True)
