"""The wait for a command whose end cannot be known."""

import math

from infer.core.cancel import Cancel

TICK = 0.05


class Countdown:
    """One thread waits; any other may pause or skip."""

    def __init__(self) -> None:
        self._left = 0.0
        self.is_paused = False

    @property
    def seconds_left(self) -> int:
        """Zero unless it is running."""
        return max(math.ceil(self._left), 0)

    def wait(self, seconds: float, cancel: Cancel) -> None:
        self._left, self.is_paused = seconds, False
        try:
            while self._left > 0:
                cancel.sleep(TICK)
                self._left -= 0 if self.is_paused else TICK
        finally:
            self.skip()

    def pause(self) -> None:
        self.is_paused = not self.is_paused

    def skip(self) -> None:
        self._left = 0
