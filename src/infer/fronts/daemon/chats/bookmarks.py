"""All that is kept of a chat between its messages, besides the logs. It is in the daemons' database."""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple
from zlib import crc32

from infer.core.channels import Notes
from infer.fronts.daemon.chats.origin import Origin

ANCHORS = 1000  # for each chat


class Bookmark(NamedTuple):
    conversation: str
    model: str = ""
    active: float = 0  # when it was last used
    delivered: str = ""  # the latest job whose answer was sent


class Anchor(NamedTuple):
    """The turn to which a message of the chat belongs."""

    conversation: str
    job: str


class Bookmarks:
    def __init__(self, notes: Notes, origin: Origin) -> None:
        self._notes, self._lane = notes, origin.lane
        self._first = f"channel-{origin.channel}-{origin.chat}"
        noted = notes.get(f"chat:{self._lane}")
        self.current = Bookmark(*json.loads(noted)) if noted else Bookmark(self._first)

    def save(self, bookmark: Bookmark) -> None:
        self._notes.put(f"chat:{self._lane}", json.dumps(bookmark))
        self.current = bookmark

    def begun_by(self, job: str) -> str:
        """The id of a new conversation, which is the same if the job runs again."""
        return f"{self._first}-{sha256(job.encode()).hexdigest()[:8]}"

    def anchor(self, messages: Iterable[str], anchor: Anchor) -> None:
        for message in filter(None, messages):
            self._notes.put(self._slot(message), json.dumps([message, *anchor]))

    def anchor_of(self, message: str) -> Anchor | None:
        held, *anchor = json.loads(self._notes.get(self._slot(message)) or "[null]")
        return Anchor(*anchor) if held == message else None

    def _slot(self, message: str) -> str:
        """A new message takes an old one's slot, so that the notes do not grow without end."""
        number = int(message) if message.isdecimal() else crc32(message.encode())
        return f"anchor:{self._lane}:{number % ANCHORS}"
