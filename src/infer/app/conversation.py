"""Where a conversation is kept."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from infer.core.cancel import Cancel
from infer.core.context import Settings, User
from infer.core.errors import InferError
from infer.core.log import Log
from infer.host.conversations.file import ConversationFile
from infer.host.conversations.store import Store, new_id

LATEST = "latest"


class Conversation:
    """The file that `session` names, or else one in the store: by id, the LATEST in this folder, or a new one."""

    def __init__(self, settings: Settings, user: User, notify: Callable[[str], None], resume: str = "") -> None:
        self._store = Store(settings, user.name)
        self._saves = settings["storage.enabled"]
        self._is_stored = not settings["session"]
        self.id = self._latest(settings) if resume == LATEST and self._is_stored else resume or new_id()
        self.file = ConversationFile(
            self._store.path_of(self.id) if self._is_stored else settings.path("session"), notify
        )
        self.log = Log(self.file.read(), self.file.append if self._saves else None)

    @contextmanager
    def turn(self, cancel: Cancel) -> Iterator[Log]:
        """Sole use of the log, with whatever other programs have done to it meanwhile."""
        if not self._saves:
            yield self.log
            return
        with self.file.exclusively(cancel):
            if self.file.has_changed():
                self.log = Log(self.file.read(), self.file.append)
            if self._is_stored:
                self._store.touch(self.id)
            yield self.log

    def _latest(self, settings: Settings) -> str:
        if latest := self._store.latest_here():
            return latest
        raise InferError(f"There is no conversation to continue in {settings.workspace}. Leave out -c to begin one.")
