"""The cold path. Fetching and serving each get a process, so a cancel is immediate and this one stays small."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import InferError
from infer.models.local.progress import Progress
from infer.models.local.source import Source
from infer.models.local.state import Served, open_private, running, try_lock

POLL_SECONDS = 0.05
SERVER_VARIABLES = ("PYTHONPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES")


def start(settings: Settings, source: Source, notify: Callable[[str], None], cancel: Cancel) -> Served:
    try:
        with _turn(source, notify, cancel) as lock:
            if server := running(source.state, touch=True):
                return server.served
            weights = source.weights() or _fetch(settings, source, lock, notify, cancel)
            notify(f"Starting {source.name}.")
            return _launch(settings, source, weights, cancel)
    except OSError as error:
        raise InferError(f"Cannot set up {source.name}: {error}. Check the setting local.directory.") from error


@contextmanager
def _turn(source: Source, notify: Callable[[str], None], cancel: Cancel) -> Iterator[IO[str]]:
    with open_private(Path(f"{source.store}.lock")) as lock:
        if not try_lock(lock):
            notify(f"Waiting for another infer, which is setting up {source.name}.")
            while not try_lock(lock):
                cancel.sleep(POLL_SECONDS)
        yield lock


def _command(module: str, *arguments: object) -> list[str]:
    # Without -P, a `numpy.py` in the current folder would be run.
    return [sys.executable, "-P", "-m", f"{__package__}.{module}", *map(str, arguments)]


def _fetch(settings: Settings, source: Source, lock: IO[str], notify: Callable[[str], None], cancel: Cancel) -> Path:
    log = source.state.with_suffix(".log")
    with open_private(log) as errors:
        process = subprocess.Popen(
            _command("fetch", source.place, source.variant, source.store),
            env={**settings.env, "HOME": str(settings.home), "HF_HUB_DISABLE_TELEMETRY": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            pass_fds=[lock.fileno()],  # it may outlive a killed parent by one write
            start_new_session=True,
        )
    with process, closing(Progress(source.name, notify)) as progress:
        try:
            with cancel.on(process.kill):
                for report in map(json.loads, process.stdout or ()):
                    if "error" in report:
                        raise InferError(report["error"])
                    progress.show(**report)
        finally:
            process.kill()
    cancel.check()
    if weights := source.weights():
        return weights
    raise InferError(f"Could not prepare {source.name}: {_reason(log, process.returncode)}\nThe log is {log}.")


def _launch(settings: Settings, source: Source, weights: Path, cancel: Cancel) -> Served:
    options = {key: settings[f"local.{key}"] for key in ("idle_minutes", "context_size", "temperature", "threads")}
    env = {name: settings.env[name] for name in SERVER_VARIABLES if name in settings.env}
    log = source.state.with_suffix(".log")
    with open_private(log) as output:
        process = subprocess.Popen(
            _command("engine", source.name, weights, source.state, json.dumps(options)),
            # Spinning threads are three times slower on busy cores. HOME finds a `pip install --user`.
            env=env | {"HOME": str(settings.home), "OMP_WAIT_POLICY": "PASSIVE"},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()
    try:
        while not (server := running(source.state)):
            if process.returncode is not None:
                raise InferError(f"{source.name} did not start: {_reason(log, process.returncode)}\nThe log is {log}.")
            cancel.sleep(POLL_SECONDS)
    except BaseException:
        process.kill()
        raise
    return server.served


def _reason(log: Path, status: int) -> str:
    """llama.cpp's first error is the cause, and the rest follow from it. Python's comes last."""
    lines = log.read_text(errors="replace").strip().splitlines()
    if errors := [line.partition(" E ")[2] for line in lines if " E " in line]:
        return errors[0].strip()
    return f"it was ended by signal {-status}; is there enough memory?" if status < 0 or not lines else lines[-1]
