"""Which protected paths a back end leaves to be checked after each command."""

import os

from infer.core.errors import ToolError
from infer.host.sandbox.boundary import WRITE, Boundary, within
from infer.host.sandbox.guard import Guard, StoreGuard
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
        if not backend.shields_files and any(within(file, tree) for file in boundary.database for tree in exposed):
            raise ToolError(  # a database that others have open cannot be put back
                f"This sandbox cannot keep commands from changing {boundary.database[0]}.\n"
                "Install bubblewrap, or set storage.sqlite.path to a place outside the workspace and /tmp."
            )
        parents = [
            folder
            for folder, access in boundary.zones.items()
            if access == WRITE and not backend.shields_files and any(within(path, folder) for path in exposed)
        ]
        log, store = (path and os.path.realpath(path) for path in (boundary.log, boundary.store))
        logs, stores = ([path] if any(within(path, tree) for tree in exposed) else [] for path in (log, store))
        self._between_commands = [Guard(exposed, parents, skipped=[log, store])]
        # Between commands it is infer and the user who change the logs.
        self._during_commands = [*self._between_commands, Guard(logs), StoreGuard(stores)]

    def remember(self) -> None:
        for guard in self._during_commands:
            guard.remember()

    def breached(self, *, between_commands: bool) -> list[Guard]:
        guards = self._between_commands if between_commands else self._during_commands
        return [guard for guard in guards if guard.is_breached()]

    def restore(self, guards: list[Guard]) -> str:
        """What was done, for the user and the model."""
        shelf = f"{self._boundary.home}/.infer/set-aside"
        try:
            paths = [path for guard in guards for path in guard.restore(shelf)]
        except OSError as error:
            return f"A protected path was changed and could not be put back, so check it before use: {error}"
        names = ", ".join(path.removeprefix(f"{self._boundary.workspace}/") for path in paths[:5])
        yours = f"If the change was the user's own, it can be moved back from {shelf}."
        return names and f"Commands may not change {names}, so that was undone. {yours}"
