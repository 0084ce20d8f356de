"""One conversation on disk: JSONL that people read, edit and append to."""

import fcntl
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from infer.core.cancel import Cancel
from infer.core.errors import InferError
from infer.core.messages import Message, calls_of, images_of, text_of
from infer.host.files import make_private_folder, stamp

ROLES = ("user", "assistant", "tool", "system", "developer")


class ConversationFile:
    def __init__(self, path: Path, notify: Callable[[str], None]) -> None:
        self.path = path
        self._notify = notify
        self._known: tuple[int, ...] | None = None
        self._descriptor: int | None = None

    def has_changed(self) -> bool:
        """Whether another program has written to it since `read`."""
        return self._known != _state(self.path)

    def read(self) -> list[Message]:
        self._known = _state(self.path)
        try:
            data = self.path.read_bytes()
        except FileNotFoundError:
            return []
        # Only "\n" ends a line: U+2028 may stand inside a message. NULs are what a power cut leaves.
        lines = [line for line in data.replace(b"\0", b"\n").split(b"\n") if line.strip(b" \t\r\xef\xbb\xbf")]
        entries = [entry for entry in map(parse_entry, lines) if entry]
        if lines and not entries and not _is_torn_entry(lines[0]):
            raise InferError(f"{self.path} is not a conversation (one JSON message a line), so it was left alone.")
        if skipped := len(lines) - len(entries):
            self._notify(f"Skipped {skipped} damaged {'line' if skipped == 1 else 'lines'} of {self.path}.")
        return entries

    @contextmanager
    def exclusively(self, cancel: Cancel) -> Iterator[None]:
        """Other processes wait with their turns until the block ends."""
        descriptor = self._open()
        try:
            if not _try_lock(descriptor):
                self._notify("Waiting for another infer to finish its turn in this conversation.")
                while not _try_lock(descriptor):
                    cancel.sleep(0.05)
            self._descriptor = descriptor
            yield
        finally:
            self._descriptor = None
            os.close(descriptor)

    def append(self, entry: Message) -> None:
        if self._descriptor is None:
            with self.exclusively(Cancel()):
                return self.append(entry)
        if not os.fstat(self._descriptor).st_nlink:  # replaced by an editor, or restored after a command removed it
            self._reopen(self._descriptor)
        line = line_of(entry)
        was_known, size = not self.has_changed(), os.fstat(self._descriptor).st_size
        if size and os.pread(self._descriptor, 1, size - 1) != b"\n":
            line = b"\n" + line
        try:
            while line:
                line = line[os.write(self._descriptor, line) :]
        except OSError as error:
            raise self._unsaved(error) from None
        self._known = _state(self.path) if was_known else None
        return None

    def _reopen(self, descriptor: int) -> None:
        fresh = self._open()
        os.dup2(fresh, descriptor, inheritable=False)
        os.close(fresh)
        _try_lock(descriptor)

    def _open(self) -> int:
        try:
            make_private_folder(self.path.parent)
            return os.open(self.path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        except OSError as error:
            raise self._unsaved(error) from None

    def _unsaved(self, error: OSError) -> InferError:
        return InferError(f"Cannot save the conversation to {self.path}: {error.strerror}. Fix that, or use --no-save.")


def line_of(entry: Message) -> bytes:
    return json.dumps(entry, ensure_ascii=False).encode(errors="replace") + b"\n"


def parse_entry(line: bytes) -> Message | None:
    """None for a line that is torn, or that is no message."""
    try:
        entry: Any = json.loads(line.decode("utf-8-sig", "replace"))
        texts = [text_of(entry), *images_of(entry), *(part for call in calls_of(entry) for part in call)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return entry if entry.get("role") in ROLES and all(isinstance(text, str) for text in texts) else None


def _state(path: Path) -> tuple[int, ...]:
    """An empty file is as good as none."""
    found = stamp(path)
    return tuple(found) if found and found[2] else ()


def _is_torn_entry(line: bytes) -> bool:
    return line.replace(b" ", b"")[:7] in b'{"role"' and len(line) > 1


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
