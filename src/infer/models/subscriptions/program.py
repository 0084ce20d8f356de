"""What a vendor's program must do, and what all of them need."""

import shutil
from collections.abc import Callable
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Generic, Protocol, TypeVar

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import InferError, ModelUnavailable
from infer.core.events import Event
from infer.core.messages import Message
from infer.host.files import make_private_folder
from infer.host.sandbox.search_path import safe_path
from infer.models.wire.draft import Draft
from infer.models.wire.parts import split_data_url

T = TypeVar("T")


class OutOfStep(Exception):
    """The program went on without a result of ours, so its conversation is no longer the one in the log."""


class Session(Protocol):
    """One conversation with a running program, whose system prompt and tools are fixed."""

    def say(self, prompt: Message, cancel: Cancel) -> None: ...

    def hand_on(self, results: list[Message]) -> None:
        """Answer every call of the latest reply."""

    def read(self, show: Callable[[Event], None], cancel: Cancel) -> Draft:
        """The next reply, which ends with the turn or with its calls."""

    def close(self) -> None: ...


class Inbox(Generic[T]):
    """What the program has said and nobody has read yet."""

    def __init__(self, settings: Settings, topic: str) -> None:
        self._queue: SimpleQueue[T | None] = SimpleQueue()
        self._key = f"{topic}.timeout"
        self._seconds = max(settings[self._key], 0) or None

    def put(self, event: T) -> None:
        self._queue.put(event)

    def take(self, cancel: Cancel) -> T:
        try:
            with cancel.on(lambda: self._queue.put(None)):
                event = self._queue.get(timeout=self._seconds)
        except Empty:
            raise ModelUnavailable(f"No reply for {self._seconds:g} s. Try again, or raise {self._key}.") from None
        cancel.check()
        return self.take(cancel) if event is None else event


def find_program(settings: Settings, key: str, package: str) -> str:
    wanted = str(settings.path(key)) if "/" in settings[key] else settings[key]
    if found := shutil.which(wanted, path=safe_path(settings)):
        return str(Path(found).absolute())
    raise InferError(f"There is no program {wanted}. Install it with `npm install -g {package}`, or set {key}.")


def empty_folder(settings: Settings) -> Path:
    """Where a program runs, so that it finds no project to take settings or instructions from."""
    make_private_folder(folder := settings.home / ".cache/infer/subscriptions")
    return folder


def inline_images(message: Message) -> list[tuple[str, str]]:
    """The media type and the base64 of each."""
    return [split_data_url(url) for url in message.get("images", ()) if url.startswith("data:")]
