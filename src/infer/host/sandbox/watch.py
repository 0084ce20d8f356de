"""Which protected paths a back end leaves to be checked after each command."""

import os

from infer.host.sandbox.boundary import WRITE, Boundary, within
from infer.host.sandbox.guard import Guard
from infer.host.sandbox.launch import Backend


class Watch:
    def __init__(self, boundary: Boundary, backend: Backend) -> None:
        self._boundary = boundary
        # No mount can cover a link, or a path that is not there.
        exposed = [
            path
            for path in boundary.protected
            if not backend.shields_files or os.path.islink(path) or not os.path.exists(path)
        ]
        parents = [
            folder
            for folder, access in boundary.zones.items()
            if access == WRITE and not backend.shields_files and any(within(path, folder) for path in exposed)
        ]
        # infer itself writes the log between commands, and other conversations write to the store at any time.
        log, store = (path and os.path.realpath(path) for path in (boundary.log, boundary.store))
        self._settings = Guard(exposed, parents, skipped=[log, store])
        self._log = Guard([log] if any(within(log, path) for path in exposed) else [])

    def remember(self) -> None:
        self._settings.remember()
        self._log.remember()

    def is_breached(self, *, with_log: bool) -> bool:
        return self._settings.is_breached() or (with_log and self._log.is_breached())

    def restore(self, *, with_log: bool) -> str:
        """What was done, for the user and the model."""
        shelf = f"{self._boundary.home}/.infer/set-aside"
        try:
            paths = self._settings.restore(shelf) + (self._log.restore(shelf) if with_log else [])
        except OSError as error:
            return f"A protected path was changed and could not be put back, so check it before use: {error}"
        names = ", ".join(path.removeprefix(f"{self._boundary.workspace}/") for path in paths[:5])
        return names and f"Commands may not change {names}. That was undone; what was written is in {shelf}."
