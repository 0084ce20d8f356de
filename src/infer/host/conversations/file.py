"""One conversation on disk: JSONL that people read, edit and append to."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from stat import S_IMODE
from typing import Any

from infer.core.cancel import Cancel
from infer.core.errors import InferError
from infer.core.messages import Message, calls_of, images_of, text_of
from infer.core.usage import FIGURES, is_figures
from infer.host.files import make_private_folder, stamp, try_lock, write_private

ROLES = ("user", "assistant", "tool", "system", "developer")
KINDS: dict[str, Any] = {
    "time": (int, float),
    **dict.fromkeys(("name", "tool_call_id", "model", "reasoning", "thinking", "shown", "diff", "plan"), str),
    **dict.fromkeys(("skills", "unloads", "reminders"), list),
    **dict.fromkeys(("replay", "skill_servers", "etags", *FIGURES), dict),
}
WAITING = "Waiting for another infer to finish its turn in this conversation."
SEIZED_MODE = 0o610  # no file has this mode by chance


class NoConversation(InferError):
    """The file holds something else."""


class Seized(InferError):
    def __init__(self) -> None:
        super().__init__("Another infer has taken this conversation over, so this turn ends here.")


class ConversationFile:
    def __init__(self, path: Path, notify: Callable[[str], None]) -> None:
        self.path = path
        self._notify = notify
        self._known: tuple[int, ...] | None = None
        self._descriptor: int | None = None

    def __str__(self) -> str:
        return str(self.path)

    def updated(self) -> int | None:
        found = stamp(self.path)
        return found[1] if found else None

    def backdate(self, updated: int) -> None:
        os.utime(self.path, ns=(updated, updated))

    def has_changed(self) -> bool:
        """Whether another program has written to it since `read`."""
        return self._known != _state(self.path)

    def read(self) -> list[Message]:
        self._known = _state(self.path)
        try:
            data = self.path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return []
        # Only "\n" ends a line: U+2028 may stand inside a message. NULs are what a power cut leaves.
        lines = [line for line in data.replace(b"\0", b"\n").split(b"\n") if line.strip(b" \t\r\xef\xbb\xbf")]
        entries = [entry for entry in map(parse_entry, lines) if entry]
        if lines and not entries and not _is_torn_entry(lines[0]):
            problem = f"{self.path} is not a conversation (one JSON message a line), so it was left alone."
            is_old = b'"type":"entry"' in data or b'"type":"meta"' in data
            raise NoConversation(problem + "\n`infer import inference-gateway` converts it." * is_old)
        if skipped := len(lines) - len(entries):
            self._notify(f"Skipped {skipped} damaged {'line' if skipped == 1 else 'lines'} of {self.path}.")
        return entries

    @contextmanager
    def exclusively(self, cancel: Cancel) -> Iterator[None]:
        """Other processes wait with their turns until the block ends."""
        descriptor = self._take()
        if descriptor is None:
            self._notify(WAITING)
            while (descriptor := self._take()) is None:
                cancel.sleep(0.05)
        try:
            self._descriptor = descriptor
            yield
        finally:
            self._descriptor = None
            os.close(descriptor)

    def seize(self) -> None:
        """A lock cannot be taken away, so its holder is left with a marked file, and a copy gets the name."""
        if not self.path.exists():
            return
        with open(self._open(), "rb") as file:
            if not try_lock(file.fileno()):
                os.fchmod(file.fileno(), SEIZED_MODE)
                write_private(self.path, file.read())

    def append(self, *entries: Message) -> None:
        if self._descriptor is None:
            with self.exclusively(Cancel()):
                return self.append(*entries)
        status = _unless_seized(self._descriptor)
        if not status.st_nlink:  # replaced by an editor, or restored after a command removed it
            self._reopen(self._descriptor)
            status = os.fstat(self._descriptor)
        data, was_known = b"".join(map(line_of, entries)), not self.has_changed()
        if status.st_size and os.pread(self._descriptor, 1, status.st_size - 1) != b"\n":
            data = b"\n" + data
        try:
            while data:
                data = data[os.write(self._descriptor, data) :]
        except OSError as error:
            raise self._unsaved(error) from None
        _unless_seized(self._descriptor)  # the copy may have been made before this write
        self._known = _state(self.path) if was_known else None
        return None

    def _take(self) -> int | None:
        """The file, locked; or None while another has it."""
        descriptor = self._open()
        if try_lock(descriptor) and (status := os.fstat(descriptor)).st_nlink:
            if S_IMODE(status.st_mode) == SEIZED_MODE:  # whoever marked it died before making the copy
                os.fchmod(descriptor, 0o600)
            return descriptor
        os.close(descriptor)
        return None

    def _reopen(self, descriptor: int) -> None:
        fresh = self._open()
        os.dup2(fresh, descriptor, inheritable=False)
        os.close(fresh)
        try_lock(descriptor)

    def _open(self) -> int:
        try:
            if not self.path.parent.exists():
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
    for key in entry.keys() & KINDS:  # the message is worth keeping without them
        if not (is_figures(entry[key]) if key in FIGURES else isinstance(entry[key], KINDS[key])):
            del entry[key]
    return entry if entry.get("role") in ROLES and all(isinstance(text, str) for text in texts) else None


def _state(path: Path) -> tuple[int, ...]:
    """An empty file is as good as none."""
    found = stamp(path)
    return tuple(found) if found and found[2] else ()


def _is_torn_entry(line: bytes) -> bool:
    return line.replace(b" ", b"")[:7] in b'{"role"' and len(line) > 1


def _unless_seized(descriptor: int) -> os.stat_result:
    status = os.fstat(descriptor)
    if S_IMODE(status.st_mode) == SEIZED_MODE:
        raise Seized
    return status
