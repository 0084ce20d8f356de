"""What Textual misreads in a terminal's input."""

from collections.abc import Iterator
from contextlib import suppress

from textual import events
from textual._xterm_parser import BRACKETED_PASTE_END, BRACKETED_PASTE_START, XTermParser
from textual.drivers import linux_driver
from textual.message import Message


class Parser(XTermParser):
    """Textual's takes Alt+Enter for Enter, and what follows an escape code in a paste for keys, Enter included."""

    _paste: list[str] | None = None  # as much of it as has arrived

    def feed(self, data: str) -> Iterator[Message]:
        while data:
            if self._paste is None:
                keys, begins, data = data.partition(BRACKETED_PASTE_START)
                yield from super().feed(keys) if keys else ()
                self._paste = [""] if begins else None
                continue
            text, ends, data = (self._paste.pop() + data).partition(BRACKETED_PASTE_END)
            overlap = len(BRACKETED_PASTE_END)  # the end's mark may be split between two reads
            self._paste += [text[:-overlap], text[-overlap:]]
            if ends:
                yield events.Paste("".join(self._paste))
                self._paste = None

    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterator[events.Key]:
        if sequence == "\x1b\r":
            yield events.Key("alt+enter", None)
            return
        with suppress(ValueError, OverflowError):  # a key code that names no character would end all input
            yield from super()._sequence_to_key_events(sequence, alt)


def install_parser() -> None:
    linux_driver.XTermParser = Parser  # type: ignore[attr-defined]
