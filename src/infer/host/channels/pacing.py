"""Keeping to a messenger's rate limits."""

import time
from collections import deque


class Pace:
    """At most `count` turns in any `seconds`, given out in the order in which they are asked for. For one thread."""

    def __init__(self, count: int, seconds: float) -> None:
        self._turns: deque[float] = deque(maxlen=count)
        self._seconds = seconds

    def reserve(self, now: float | None = None) -> float:
        """Take the next turn, and return the seconds until it."""
        now = time.monotonic() if now is None else now
        is_full = len(self._turns) == self._turns.maxlen
        self._turns.append(max(now, self._turns[0] + self._seconds) if is_full else now)
        return self._turns[-1] - now
