"""Stopping a turn from any thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from infer.core.errors import Cancelled


class Cancel:
    """Whatever blocks registers a way to be woken with `on`, and calls `check` when it wakes."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self._lock = threading.RLock()
        self._wakers: list[Callable[[], object]] = []

    @property
    def is_set(self) -> bool:
        return self._event.is_set()

    def set(self) -> None:
        with self._lock:
            self._event.set()
            for wake in self._wakers:
                wake()

    def clear(self) -> None:
        self._event.clear()

    def check(self) -> None:
        if self._event.is_set():
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        self._event.wait(seconds)
        self.check()

    @contextmanager
    def on(self, wake: Callable[[], object]) -> Iterator[None]:
        """Call `wake` if the token is set during the block, and never after it."""
        with self._lock:
            self.check()
            self._wakers.append(wake)
        try:
            yield
        finally:
            with self._lock:
                self._wakers.remove(wake)
