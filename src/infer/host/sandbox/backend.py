"""Which back end confines commands here."""

import sys
from collections.abc import Iterator
from importlib import import_module
from itertools import chain

from infer.core.context import Settings
from infer.core.errors import ToolError
from infer.host.sandbox.boundary import Boundary
from infer.host.sandbox.launch import Backend, Launch
from infer.host.sandbox.sandbox import Sandbox

REMEDY = "Install bubblewrap and allow user namespaces, or pass --no-sandbox to run commands unconfined."
UNCONFINED = Backend("none", lambda boundary, network: Launch([], {}), shields_files=False)


class NoSandbox(ToolError):
    """No back end could start. The text has the reason of each, and the remedy."""


class Opening:
    """A sandbox on its way up. Where one back end fails the next is tried, and none is ever unconfined."""

    def __init__(self, boundary: Boundary, *, network: bool, confined: bool = True) -> None:
        self._boundary, self._network = boundary, network
        self._backends = _candidates(boundary.settings) if confined else iter([UNCONFINED])
        self._failures: list[str] = []
        self.sandbox = self._start_next()

    def wait(self) -> Sandbox:
        while self.sandbox:
            if not (failure := self.sandbox.wait_until_ready()):
                return self.sandbox
            if self.sandbox.lost_a_socket(failure):
                self._backends = chain([self.sandbox.backend], self._backends)
            else:
                self._failures.append(f"{self.sandbox.backend.name}: {failure}")
            self.sandbox.close()
            self.sandbox = self._start_next()
        raise NoSandbox(f"No sandbox works here ({'; '.join(self._failures)}).\n{REMEDY}")

    def _start_next(self) -> Sandbox | None:
        for backend in self._backends:
            try:
                return Sandbox(backend, self._boundary, network=self._network)
            except OSError as error:
                self._failures.append(f"{backend.name}: {error}")
        return None


def find_backend(settings: Settings) -> Backend | None:
    """The back end that really starts. Within a conversation `Shell.backend` knows the same at no cost."""
    try:
        sandbox = Opening(Boundary(settings), network=settings["sandbox.network"]).wait()
    except NoSandbox:
        return None
    sandbox.close()
    return sandbox.backend


def _candidates(settings: Settings) -> Iterator[Backend]:
    native = ["seatbelt"] if sys.platform == "darwin" else ["bubblewrap", "landlock"]
    for name in native if settings["sandbox.backend"] == "auto" else [settings["sandbox.backend"]]:
        yield Backend(name, import_module(f"infer.host.sandbox.{name}").launch, shields_files=name != "landlock")
