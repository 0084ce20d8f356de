"""All that a pane prints, as it comes, and the marks that a hooked shell puts round each command."""

import os
import re
import select
import shlex
import tempfile
import threading
import time
from contextlib import suppress

from infer.host.tmux.client import Tmux, TmuxError

MARK = re.compile(rb"\x1b\]7717;(?:start|(\d+))\x07")
LONGEST_MARK = 16
KEPT = 1 << 18  # bytes at each end of a long output
ESCAPES = (
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]Pk_][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])|.\x08|[\x00-\x08\x0b\x0c\x0e-\x1f]"
)
ZSH_LINE_END = r"[%#] *\r ?\r$"  # it draws this after all output, in case that ended in mid-line


class Tap:
    def __init__(self, tmux: Tmux, pane: str) -> None:
        self._tmux, self._pane = tmux, pane
        self.status: int | None = None  # of the latest command; None while one runs, and before the first mark
        self.is_busy = False  # whether the latest mark was a command's start
        self.ended = threading.Event()  # since `rewind`
        self.ended_with = 0  # the user may have run further commands since
        self.heard_at = time.monotonic()
        self._output = bytearray()
        self._has_started = False
        self._lock = threading.Lock()
        self._folder = tempfile.TemporaryDirectory(prefix="infer-pane-")
        os.mkfifo(path := f"{self._folder.name}/output", 0o600)
        self._pipe = os.open(path, os.O_RDWR)
        self._stopped, self._stop = os.pipe()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        tmux("pipe-pane", "-t", pane, f"exec cat >{shlex.quote(path)}")

    def rewind(self) -> None:
        """A command is about to be typed."""
        with self._lock:
            self._output.clear()
            self.ended.clear()
            self.status, self._has_started, self.heard_at = None, False, time.monotonic()

    def take(self) -> str:
        """What the command has printed since this was last asked, as plain text."""
        with self._lock:
            text = self._output.decode(errors="replace")
            self._output.clear()
        return "\n".join(map(_as_shown, text.split("\n"))).strip("\n")

    def close(self) -> None:
        with suppress(TmuxError):
            self._tmux("pipe-pane", "-t", self._pane)
        os.close(self._stop)
        self._reader.join()
        os.close(self._stopped)
        os.close(self._pipe)
        self._folder.cleanup()

    def _read(self) -> None:
        held = b""  # what may be the start of a mark
        while self._stopped not in select.select([self._pipe, self._stopped], [], [])[0]:
            data = held + os.read(self._pipe, 1 << 16)
            at = data.rfind(b"\x1b", -LONGEST_MARK)
            is_cut = at >= 0 and b"\x1b]7717;".startswith(data[at : at + 7]) and b"\x07" not in data[at:]
            data, held = (data[:at], data[at:]) if is_cut else (data, b"")
            with self._lock:
                self.heard_at = time.monotonic()
                self._hear(data)

    def _hear(self, data: bytes) -> None:
        done = 0
        for mark in MARK.finditer(data):
            self._keep(data[done : mark.start()])
            done, self.status = mark.end(), int(mark[1]) if mark[1] else None
            self.is_busy = not mark[1]
            if self.ended.is_set():
                continue
            if self.status is not None:
                self.ended_with = self.status
                self.ended.set()
            elif not self._has_started:
                self._has_started = True
                self._output.clear()  # of the command line's echo
        self._keep(data[done:])

    def _keep(self, data: bytes) -> None:
        if not self.ended.is_set():
            self._output += data
            del self._output[KEPT:-KEPT]


def _as_shown(line: str) -> str:
    """What follows a carriage return takes the line's place, as in a progress bar."""
    plain = re.sub(ESCAPES, "", line.rpartition("\r\x1b[K")[2])
    return re.sub(ZSH_LINE_END, "", plain).rstrip("\r").rpartition("\r")[2].rstrip()
