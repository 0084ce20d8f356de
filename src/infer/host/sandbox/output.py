"""A command's output, in bounded memory: its head, its tail, and a file for all of it."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress

HEAD = TAIL = 8000
LAST_LINES = 5
FILE_LIMIT = 64 * 2**20
KEPT_SECONDS = 24 * 3600


class Output:
    def __init__(self, folder: str, at_cut: Callable[[str, str], tuple[str, str]] = lambda *ends: ends) -> None:
        """`at_cut` revises the head and the tail when what lay between them is left out."""
        self._at_cut = at_cut
        self.path = ""
        self._folder = folder
        self._lock = threading.Lock()
        self._head = self._tail = b""
        self._unread = 0
        self._saved = 0

    def add(self, data: bytes) -> None:
        with self._lock:
            if not self.path and self._unread + len(data) > HEAD + TAIL:
                self.keep_in_file()
            self._save(data)
            room = HEAD - len(self._head)
            self._head += data[:room]
            self._tail = (self._tail + data[room:])[-TAIL:]
            self._unread += len(data)

    def keep_in_file(self) -> None:
        self.path = f"{self._folder}/{os.urandom(6).hex()}.log"
        with suppress(OSError):
            os.makedirs(self._folder, 0o700, exist_ok=True)
            open(self.path, "xb").close()
            for entry in os.scandir(self._folder):
                if entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                    os.unlink(entry.path)
        self._save(self._head + self._tail)

    def read(self) -> str:
        """What came since the last reading."""
        with self._lock:
            head, tail, size = self._head, self._tail, self._unread
            self._head, self._tail, self._unread = b"", b"", 0
        if size > len(head) + len(tail):
            head = head[: head.rfind(b"\n", HEAD // 2) + 1 or None]
            tail = tail[tail.find(b"\n", 0, TAIL // 2) + 1 :]
            note = f"[{size - len(head) - len(tail):,} bytes left out. {self._whereabouts()}]"
            start, end = self._at_cut(*(part.decode(errors="replace").strip("\ufffd") for part in (head, tail)))
            return "\n".join([start.removesuffix("\n"), os.fsencode(note).decode(errors="replace"), end])
        return (head + tail).decode(errors="replace")

    def last_lines(self) -> str:
        """As a terminal would show them, where a progress bar overwrites itself. They stay unread."""
        with self._lock:
            lines = (self._head + self._tail)[-TAIL:].rstrip().rsplit(b"\n", LAST_LINES)[-LAST_LINES:]
        return b"\n".join(line.rstrip().rpartition(b"\r")[2] for line in lines).decode(errors="replace")

    def _save(self, data: bytes) -> None:
        if self.path and self._saved < FILE_LIMIT:
            with suppress(OSError), open(self.path, "ab") as file:
                self._saved += file.write(data[: FILE_LIMIT - self._saved])

    def _whereabouts(self) -> str:
        if not self._saved:
            return f"They could not be saved in {self._folder}"
        part = "The whole output is" if self._saved < FILE_LIMIT else f"The first {FILE_LIMIT >> 20} MiB are"
        return f"{part} in {self.path}"
