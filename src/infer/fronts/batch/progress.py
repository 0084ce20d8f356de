"""What the user sees on stderr while a batch runs."""

import re
import sys
import time
from operator import add

from infer.core.events import Event, Nobody, Notice, Retry
from infer.core.usage import Totals
from infer.fronts.batch.task import Outcome
from infer.fronts.lines import Lines
from infer.host.terminal import show_progress, tell

BAR_WIDTH = 20
REDRAW_SECONDS = 0.1
MOST_NOTICES = 100


class Scoreboard(Nobody):
    """It is the front of every row too. Nobody is asked anything: many rows would ask at once."""

    def __init__(self, lines: Lines, currency: str, *, quiet: bool) -> None:
        self.total: int | None = None
        self.done = self.failed = 0
        self.refused = False
        self._bill = Totals()
        self._lines, self._currency = lines, currency
        self._is_shown = sys.stderr.isatty() and not quiet
        self._drawn_at = 0.0
        self._told: set[str] = set()

    def count(self, outcome: Outcome) -> None:
        self._bill = Totals(*map(add, self._bill, outcome.bill))
        self.refused |= outcome.refused
        if not outcome.is_shared:
            self.done += 1
            self.failed += "error" in outcome.result
        if time.monotonic() - self._drawn_at > REDRAW_SECONDS or sys.stdout.isatty():
            self.draw()

    def draw(self) -> None:
        self._drawn_at = time.monotonic()
        if self._is_shown:
            bar = f"{'█' * (BAR_WIDTH * self.done // self.total):░<{BAR_WIDTH}} " if self.total else ""
            show_progress(bar + self._summary())

    def erase(self) -> None:
        if self._is_shown and sys.stdout.isatty():
            show_progress("")

    def close(self) -> None:
        if self._is_shown:
            show_progress("")
        if self._is_shown or self.failed:
            tell(f"infer: {self._summary()}")

    def notify(self, text: str) -> None:
        self.show(Notice(text))

    def show(self, event: Event) -> None:
        """What many rows have to say is said once."""
        if isinstance(event, Notice | Retry):
            gist = re.sub(r"\d+ ms", "", event[0])
            if gist in self._told or len(self._told) >= MOST_NOTICES:
                return
            self._told.add(gist)
            if self._is_shown:
                show_progress("")
        self._lines.show(event)

    def _summary(self) -> str:
        of, failed = f" of {self.total:,}" if self.total else "", f", {self.failed:,} failed" * bool(self.failed)
        return f"{self.done:,}{of} rows{failed}, cost {self._bill.cost_text(self._currency)}"
