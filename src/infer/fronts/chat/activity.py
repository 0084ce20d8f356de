"""The line that says that the agent is at work. It has a timer only for that long."""

import time
from collections.abc import Callable

from rich.text import Text
from textual.timer import Timer
from textual.widgets import Static

FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


class Activity(Static):
    detail = ""
    _timer: Timer | None = None
    waiting_for: Callable[[], str] | None = None  # text that it gives is shown instead

    def begin(self) -> None:
        if not self._timer:
            self._started = time.monotonic()
            self._timer = self.set_interval(0.125, self._tick)

    def end(self, hint: str = "") -> None:
        self.detail = ""
        if self._timer:
            self._timer.stop()
            self._timer = None
        self.update(Text(hint), layout=False)

    def _tick(self) -> None:
        seconds = time.monotonic() - self._started
        frame = FRAMES[int(seconds * 8) % len(FRAMES)]
        state = self.waiting_for and self.waiting_for()
        state = state or f"{self.detail or 'Working'}, {seconds:.0f} s · Esc stops it · type to steer it"
        self.update(Text(f"{frame} {state}"), layout=False)
