"""A reply that is written out as it arrives, where nothing can be taken back."""

import sys
from collections.abc import Callable

from infer.host.terminal import harmless, tell


class Streaming:
    """A retried reply skips the part that is written. If it differs within that part, `on_diverge` can say so."""

    def __init__(self, write: Callable[[str], None], on_diverge: Callable[[], None]) -> None:
        self._write, self._on_diverge = write, on_diverge
        self._written: list[str] = []
        self._to_skip = ""
        self._skipped = 0

    @property
    def is_mid_line(self) -> bool:
        return bool(self._written) and not self._written[-1].endswith("\n")

    def add(self, text: str) -> None:
        if self._skipped < len(self._to_skip):
            from infer.host.text.wording import shared_start

            same = shared_start(text, self._to_skip[self._skipped : self._skipped + len(text)])
            self._skipped += same
            text = text[same:]
            if text and self._skipped < len(self._to_skip):
                text = self._diverge() + text
        if text:
            self._written.append(text)
            self._write(text)

    def start_again(self) -> None:
        self._to_skip, self._skipped = "".join(self._written), 0

    def end(self) -> None:
        self._written, self._to_skip, self._skipped = [], "", 0

    def _diverge(self) -> str:
        """Go on from the start of the line in which the new reply first differs."""
        shared = self._to_skip[: self._skipped]
        start = shared.rfind("\n") + 1
        self.end()
        self._on_diverge()
        self._written = [shared[:start]]
        return shared[start:]


class StreamedText(Streaming):
    """Prints a reply as it arrives."""

    def __init__(self) -> None:
        super().__init__(
            lambda text: print(text, end="", flush=True),
            lambda: tell("infer: The new reply differs from the one that was cut off, and goes on from there."),
        )

    def add(self, text: str) -> None:
        super().add(harmless(text, for_file=not sys.stdout.isatty()))

    def end(self) -> None:
        if self.is_mid_line:
            print(flush=True)
        super().end()
