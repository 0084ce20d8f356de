"""Where a conversation is kept."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from infer.core.cancel import Cancel
from infer.core.context import Settings, User
from infer.core.errors import InferError
from infer.core.log import Log
from infer.core.messages import Message
from infer.host.conversations.file import ConversationFile
from infer.host.conversations.store import Store, id_for, new_id

if TYPE_CHECKING:
    from infer.host.conversations.contract import SavedLog

LATEST, LATEST_OR_NEW = "\0latest", "\0latest or new"  # no argument can hold a NUL, so these are nobody's names


class Conversation:
    """The file that `session` names, or else one in the store: by id, the LATEST in this folder, or a new one."""

    def __init__(
        self, settings: Settings, user: User, notify: Callable[[str], None], resume: str = "", parent: str = ""
    ) -> None:
        """A subagent's has a `parent`: the conversation that the user began."""
        self.saves: bool = settings["storage.enabled"]
        self.is_stored = not settings["session"] and not parent
        self.parent = parent
        self.store = Store(settings, user.name)
        self._workspace = settings.workspace
        self.id = (self._latest(resume) if resume in (LATEST, LATEST_OR_NEW) else id_for(resume)) or new_id()
        self._key = self.store.key_of(self.id, parent) if self.is_stored or parent else ""
        self.file: SavedLog = (
            self.store.archive.open(self._key, notify)
            if self._key
            else ConversationFile(settings.path("session"), notify)
        )
        self.log = Log(self.file.read(), self._save if self.saves else None)

    @contextmanager
    def turn(self, cancel: Cancel) -> Iterator[Log]:
        """Sole use of the log, with whatever other programs have done to it meanwhile."""
        if not self.saves:
            yield self.log
            return
        if self._key:
            self.store.archive.prepare(self._key)
        with self.file.exclusively(cancel):
            if self.file.has_changed():
                self.log = Log(self.file.read(), self._save)
            yield self.log

    def seize(self) -> None:
        """End any other hold at once, so that `turn` need not wait. That holder's next append raises Seized."""
        if self.saves:
            self.file.seize()

    def earlier_workspace(self) -> Path | None:
        """Where it was last continued, if that was not here."""
        folder = next((entry["workspace"] for entry in reversed(self.log.entries) if "workspace" in entry), None)
        return Path(folder) if isinstance(folder, str) and folder != str(self._workspace) else None

    def _save(self, entry: Message) -> None:
        if self.is_stored and entry["role"] == "user":
            self.file.append(entry | {"workspace": str(self._workspace)})
            self.store.archive.touch(self._key)
        else:
            self.file.append(entry)

    def _latest(self, resume: str) -> str:
        if self.is_stored and (latest := next(self.store.recent(self._workspace), None)):
            return latest.id
        if self.is_stored and resume == LATEST:
            raise InferError(f"There is no conversation to continue in {self._workspace}. Leave out -c to begin one.")
        return ""
