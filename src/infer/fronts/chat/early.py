"""An input line for the moment that Textual takes to load. What is typed into it becomes the chat's draft."""

import os
import re
import select
import termios
import threading
import tty
from typing import Self

from infer.host.terminal import harmless

ERASE_LINE = "\r\x1b[K"


class EarlyInput:
    def __init__(self) -> None:
        self._typed = b""

    @property
    def text(self) -> str:
        letters: list[str] = []
        for key in re.sub(r"\x1b[\[O][\d;]*.", "", self._typed.decode(errors="ignore")):
            letters[-1:] = [] if key in "\b\x7f" else [*letters[-1:], key]
        return harmless("".join(letters))

    def __enter__(self) -> Self:
        self._modes = termios.tcgetattr(0)
        tty.setcbreak(0, termios.TCSANOW)
        self._stopped, self._stop = os.pipe()
        self._echoing = threading.Thread(target=self._echo, daemon=True)
        self._echoing.start()
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._stop)
        self._echoing.join()
        os.close(self._stopped)
        print(ERASE_LINE, end="", flush=True)
        termios.tcsetattr(0, termios.TCSANOW, self._modes)

    def _echo(self) -> None:
        while True:
            shown = " ".join(self.text.split("\n"))[-30:]
            print(f"{ERASE_LINE} › {shown}", end="", flush=True)
            if self._stopped in select.select([0, self._stopped], [], [])[0] or not (keys := os.read(0, 4096)):
                return
            self._typed += keys
