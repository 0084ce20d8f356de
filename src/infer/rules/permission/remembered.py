"""The "always" answers, kept where no command can read or write them."""

import json
import os
from collections.abc import Iterable
from typing import NamedTuple

from infer.core.context import Context, Settings
from infer.host.files import locked, write_private


class Grant(NamedTuple):
    project: str
    step: str  # `run`, `network` or `full` for a command, and `tool` for a tool
    prefix: str  # or the tool's name


class Remembered:
    """One grant a line, so that people can revoke one by deleting it. A line that is not a grant grants nothing."""

    def __init__(self, settings: Settings) -> None:
        self.path = settings.home / ".infer/grants.jsonl"
        self._project = os.path.realpath(settings.workspace)

    def grants(self) -> list[Grant]:
        """Those of this project."""
        return [grant for grant in map(_read, self._lines()) if grant and grant.project == self._project]

    def add(self, step: str, prefixes: Iterable[str]) -> None:
        with locked(self.path.with_suffix(".lock")):
            new = (json.dumps(Grant(self._project, step, prefix)._asdict()) for prefix in prefixes)
            write_private(self.path, "".join(f"{line}\n" for line in dict.fromkeys([*self._lines(), *new])))

    def _lines(self) -> list[str]:
        return self.path.read_text("utf-8-sig", "replace").splitlines() if self.path.is_file() else []


class Grants:
    """All that the user has answered "always" to. A subagent shares its parent's."""

    def __init__(self, ctx: Context) -> None:
        self.remembered = Remembered(ctx.settings)
        self.writes = False  # for this conversation alone


def _read(line: str) -> Grant | None:
    try:
        grant = Grant(**json.loads(line))
    except (ValueError, TypeError):
        return None
    return grant if all(isinstance(field, str) and field.strip() for field in grant) else None
