"""A bar on a terminal; elsewhere, a line for each fifth of the work."""

import sys
from collections.abc import Callable
from typing import Any

from tqdm import tqdm

LINES = 5


def size_text(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


class ProgressBar:
    def __init__(self, name: str, notify: Callable[[str], None]) -> None:
        self._name, self._notify = name, notify
        self._stage = ""
        self._bar: Any = None
        self._lines = 0

    def show(self, stage: str, done: int, total: int) -> None:
        title = f"{stage} {self._name}"
        if stage != self._stage:
            self.close()
            self._stage, self._lines = stage, -1
            if sys.stderr.isatty() and sys.stderr is sys.__stderr__:  # Textual's stand-in claims to be a terminal
                self._bar = tqdm(desc=title, initial=done, total=total, unit="B", unit_scale=True, dynamic_ncols=True)
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif (lines := LINES * done // total) > self._lines:
            self._lines = lines
            self._notify(f"{title}: {100 * done // total}% of {size_text(total)}")

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
