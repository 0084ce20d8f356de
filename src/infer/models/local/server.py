"""Finding, starting and stopping the embedded model's server."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.host.settings.schema.local import DEFAULT_DOWNLOAD_BYTES, DEFAULT_MODEL
from infer.models.local.source import locate, states_folder
from infer.models.local.state import Served, running


class Description(NamedTuple):
    name: str
    downloaded: bool
    running: bool
    download_bytes: int | None  # None where only the hub could say


def serve(settings: Settings, source: str, notify: Callable[[str], None], cancel: Cancel) -> Served:
    """The model's server, started if need be. Call it before each request: an idle server exits."""
    model = locate(settings, source)
    if server := running(model.state, touch=True):
        return server.served
    from infer.models.local.start import start

    return start(settings, model, notify, cancel)


def describe(settings: Settings, source: str) -> Description:
    """What is known without the network."""
    model = locate(settings, source)
    size = DEFAULT_DOWNLOAD_BYTES if model.place == DEFAULT_MODEL else None
    downloaded = not model.on_hub or model.weights() is not None
    return Description(model.name, downloaded, running(model.state) is not None, size)


def stop(settings: Settings) -> list[str]:
    """End all of this user's servers, and name their models."""
    import signal

    stopped = []
    for state in sorted(states_folder(settings).glob("*.json")):
        if server := running(state):
            with suppress(ProcessLookupError):
                os.kill(server.pid, signal.SIGKILL)  # it has nothing to save
            while running(state) == server:
                time.sleep(0.01)
            stopped.append(server.served.model)
    return stopped
