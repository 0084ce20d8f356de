"""One model for all rows. When it tells one of them to slow down, all wait."""

import re
import threading
import time
from collections.abc import Callable

from infer.core.cancel import Cancel
from infer.core.channels import Notes
from infer.core.events import Event, Retry
from infer.core.messages import Message
from infer.core.model import Model, Request

SLOW_DOWN = r"(?i)HTTP (429|503|529)|rate.?limit|overloaded"


class OwnNotes(dict[str, str | None]):
    """For a batch that no other process works on."""

    def put(self, key: str, value: str | None) -> None:
        self[key] = value


class PacedModel:
    def __init__(self, model: Model, notes: Notes) -> None:
        self._model = model
        self._notes, self._key = notes, f"batch-pause:{model.name}"
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def window(self) -> int | None:
        return self._model.window

    def reply(self, request: Request, show: Callable[[Event], None], cancel: Cancel) -> Message:
        def watch(event: Event) -> None:
            if isinstance(event, Retry) and re.search(SLOW_DOWN, event.reason):
                with self._lock:
                    self._notes.put(self._key, str(max(self._resume_at(), time.time() + event.wait)))
            show(event)
            if isinstance(event, Retry):
                self._wait(cancel, less=event.wait)  # the model waits that long itself

        self._wait(cancel)
        return self._model.reply(request, watch, cancel)

    def close(self) -> None:
        """The model outlives each row's agent."""

    def _resume_at(self) -> float:
        return float(self._notes.get(self._key) or 0)

    def _wait(self, cancel: Cancel, less: float = 0) -> None:
        while (left := self._resume_at() - time.time() - less) > 0:
            cancel.sleep(left)
