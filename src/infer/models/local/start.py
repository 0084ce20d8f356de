"""The cold path. Fetching and serving each get a process, so a cancel is immediate and this one stays small."""

import json
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.downloads.locks import POLL_SECONDS, open_private, turn_to_set_up
from infer.host.downloads.process import follow
from infer.host.downloads.progress import ProgressBar
from infer.host.processes import module_command
from infer.models.local.source import Source
from infer.models.local.state import Served, running

SERVER_VARIABLES = ("PYTHONPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES")


def start(settings: Settings, source: Source, notify: Callable[[str], None], cancel: Cancel) -> Served:
    try:
        with turn_to_set_up(source.name, source.store, notify, cancel) as lock:
            if server := running(source.state, touch=True):
                return server.served
            weights = source.weights() or _fetch(settings, source, lock, notify, cancel)
            notify(f"Starting {source.name}.")
            return _launch(settings, source, weights, cancel)
    except OSError as error:
        raise InferError(f"Cannot set up {source.name}: {error}. Check the setting local.directory.") from error


def _fetch(settings: Settings, source: Source, lock: IO[str], notify: Callable[[str], None], cancel: Cancel) -> Path:
    log = source.state.with_suffix(".log")
    command = module_command(f"{__package__}.fetch", source.place, source.variant, source.store)
    status = follow(settings, command, ProgressBar(source.name, notify), log, lock, cancel)
    if weights := source.weights():
        return weights
    raise InferError(f"Could not prepare {source.name}: {_reason(log, status)}\nThe log is {log}.")


def _launch(settings: Settings, source: Source, weights: Path, cancel: Cancel) -> Served:
    options = {key: settings[f"local.{key}"] for key in ("idle_minutes", "context_size", "temperature", "threads")}
    env = {name: settings.env[name] for name in SERVER_VARIABLES if name in settings.env}
    log = source.state.with_suffix(".log")
    with open_private(log) as output:
        process = subprocess.Popen(
            module_command(f"{__package__}.engine", source.name, weights, source.state, json.dumps(options)),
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
