"""A channel carries messages between the daemon and a messenger. A plugin's implements the same few methods."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from infer.core.cancel import Cancel
from infer.core.errors import InferError


class Unavailable(InferError):
    """The messenger is down or out of reach, so the same call may work later."""


class Attachment(NamedTuple):
    kind: str  # photo, video, voice or document
    name: str
    handle: str  # what the channel needs to download it


class Incoming(NamedTuple):
    id: str  # the same if it is delivered twice; within a chat, a later one sorts after it where the channel can tell
    chat: str
    sender: str
    text: str = ""
    message: str = ""  # the id that a reply to it names; for a button, that of the message under which it stood
    replied_to: str = ""
    quoted: str = ""  # the text of the message replied to
    attachments: Sequence[Attachment] = ()
    button: str = ""  # the value of the button that was pressed, if that is what happened


class Button(NamedTuple):
    label: str
    value: str  # at most 64 bytes


class Notes(Protocol):
    """Small values that outlive the process, and that all daemons of a group share."""

    def get(self, key: str) -> str | None: ...

    def put(self, key: str, value: str | None) -> None: ...


class Channel(Protocol):
    """Made with `Kind(settings)`. Any thread may call any method. A failure is an InferError."""

    name: str

    def admits(self, sender: str) -> bool:
        """Whether its allow-list has the sender. An empty list has nobody."""

    def listen(self, receive: Callable[[Incoming], None], notes: Notes, stop: Cancel) -> None:
        """Until `stop`. A message is acknowledged only once `receive` has returned."""

    def send(self, chat: str, markdown: str, *, reply_to: str = "", buttons: Sequence[Button] = ()) -> list[str]:
        """The ids of the messages that it took. The buttons stand under the last."""

    def revise(self, chat: str, message: str, text: str) -> None:
        """Replace a message's text, and take its buttons away, where the messenger allows that."""

    def send_image(self, chat: str, data: bytes, caption: str = "") -> None: ...

    def show_typing(self, chat: str) -> None: ...

    def download(self, attachment: Attachment) -> bytes: ...

    def close(self) -> None: ...
