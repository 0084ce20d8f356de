"""What a user has typed into chats, kept from one run to the next."""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.files import locked, write_private
from infer.host.users import current_user

MAX_ENTRIES = 500
MAX_SAVED_LENGTH = 10_000


class InputHistory:
    """A history that cannot be read or written never stops a chat."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def entries(self) -> list[str]:
        """Oldest first."""
        return self._read()

    def add(self, typed: str) -> None:
        """As in a shell, a line that begins with a space is not saved. Nor is a setting, which may be a key."""
        if not (entry := typed.strip()):
            return
        self.entries = _ending_with(entry, self.entries)
        is_private = typed.startswith((" ", "/config set"))
        if self._settings["storage.enabled"] and len(entry) <= MAX_SAVED_LENGTH and not is_private:
            with suppress(OSError, InferError), locked(self._path.with_suffix(".lock")):
                write_private(self._path, json.dumps(_ending_with(entry, self._read()), indent=0))

    def rest_of(self, beginning: str) -> str:
        """How the latest one-line entry that begins so goes on."""
        fitting = (each for each in reversed(self.entries) if each.startswith(beginning) and "\n" not in each)
        return next(fitting, "")[len(beginning) :]

    @cached_property
    def _path(self) -> Path:
        name = quote(current_user(self._settings).name, safe="")
        return self._settings.home / ".infer/history" / f"input{f'-{name}' if name else ''}.json"

    def _read(self) -> list[str]:
        with suppress(OSError, InferError, ValueError, TypeError):
            return [each for each in json.loads(self._path.read_bytes()) if isinstance(each, str)]
        return []


def _ending_with(entry: str, entries: list[str]) -> list[str]:
    return [*(each for each in entries if each != entry), entry][-MAX_ENTRIES:]
