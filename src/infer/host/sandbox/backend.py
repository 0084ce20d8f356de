"""Which back end confines commands here."""

import sys
from collections.abc import Iterator
from importlib import import_module

from infer.core.context import Settings
from infer.core.errors import ToolError
from infer.host.sandbox.boundary import Boundary
from infer.host.sandbox.launch import Backend, Launch
from infer.host.sandbox.sandbox import Sandbox

REMEDY = "Install bubblewrap and allow user namespaces, or pass --no-sandbox to run commands unconfined."
UNCONFINED = Backend("none", lambda boundary, network: Launch([], {}), shields_files=False)


class NoSandbox(ToolError):
    """No back end could start. The text has the reason of each, and the remedy."""


def open_sandbox(boundary: Boundary, *, network: bool, confined: bool = True) -> Sandbox:
    """Where one back end fails the next is tried, and none is ever unconfined."""
    failures = []
    for backend in _candidates(boundary.settings) if confined else [UNCONFINED]:
        try:
            return _started(backend, boundary, network)
        except OSError as error:
            failures.append(f"{backend.name}: {error}")
    raise NoSandbox(f"No sandbox works here ({'; '.join(failures)}).\n{REMEDY}")


def _started(backend: Backend, boundary: Boundary, network: bool) -> Sandbox:
    while True:
        sandbox = Sandbox(backend, boundary, network=network)
        if not (failure := sandbox.wait_until_ready()):
            return sandbox
        may_work_now = sandbox.lost_a_socket(failure)
        sandbox.close()
        if not may_work_now:
            raise OSError(failure)


def find_backend(settings: Settings) -> Backend | None:
    """The back end that really starts. Within a conversation `Shell.backend` knows the same at no cost."""
    try:
        sandbox = open_sandbox(Boundary(settings), network=settings["sandbox.network"])
    except NoSandbox:
        return None
    sandbox.close()
    return sandbox.backend


def _candidates(settings: Settings) -> Iterator[Backend]:
    native = ["seatbelt"] if sys.platform == "darwin" else ["bubblewrap", "landlock"]
    for name in native if settings["sandbox.backend"] == "auto" else [settings["sandbox.backend"]]:
        yield Backend(name, import_module(f"infer.host.sandbox.{name}").launch, shields_files=name != "landlock")
