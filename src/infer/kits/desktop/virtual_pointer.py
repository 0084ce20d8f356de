"""A mouse for wlroots compositors, over Wayland's wire protocol. ydotool would need a daemon with /dev/uinput."""

import socket
import struct
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from infer.core.errors import ToolError
from infer.kits.desktop.display import Button, Direction, Point, Size
from infer.kits.desktop.programs import PATIENCE

DISPLAY = 1  # the one object that exists from the start
SYNC, GET_REGISTRY = 0, 1
BIND = CREATE = GLOBAL = 0
MOTION, BUTTON, FRAME, WHEEL = 1, 2, 4, 7
BUTTONS = {"left": 0x110, "right": 0x111, "middle": 0x112}
NOTICING = 0.3  # seconds for windows to start listening to a new device
NOTCH = 15 * 256  # degrees, in fixed point


class VirtualPointer:
    def __init__(self, path: Path) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(PATIENCE)
        self._socket.connect(str(path))
        self._events = self._socket.makefile("rb")
        self._ids = count(DISPLAY + 1)
        self._registry = self._make(DISPLAY, GET_REGISTRY)
        self._offered = dict(self._globals())
        seat = self._bind("wl_seat")
        self._pointer = self._make(self._bind("zwlr_virtual_pointer_manager_v1"), CREATE, _words(seat))
        # On a seat with no keyboard, windows start to listen only when wtype appears, and miss its first keys.
        self._make(self._bind("zwp_virtual_keyboard_manager_v1"), CREATE, _words(seat))
        self._until_done()
        time.sleep(NOTICING)

    def move(self, point: Point, size: Size) -> None:
        self._frames((MOTION, *point, *size))

    def click(self, button: Button, clicks: int) -> None:
        self._frames(*[(BUTTON, BUTTONS[button], is_down) for is_down in (1, 0)] * clicks)

    def scroll(self, direction: Direction, clicks: int) -> None:
        sign = 1 if clicks > 0 else -1
        self._frames(*[(WHEEL, direction == "horizontal", sign * NOTCH, sign)] * abs(clicks))

    def close(self) -> None:
        self._events.close()
        self._socket.close()

    def _frames(self, *requests: tuple[int, ...]) -> None:
        """In one write, so that no interruption can leave a button down."""
        now, end = int(time.monotonic() * 1000), _message(self._pointer, FRAME)
        frames = (_message(self._pointer, opcode, _words(now, *values)) + end for opcode, *values in requests)
        self._socket.sendall(b"".join(frames))
        self._until_done()

    def _globals(self) -> Iterator[tuple[str, int]]:
        for sender, opcode, body in self._until_done():
            if (sender, opcode) == (self._registry, GLOBAL):
                yield body[8:].partition(b"\0")[0].decode(), struct.unpack_from("I", body)[0]

    def _bind(self, interface: str) -> int:
        if interface not in self._offered:
            raise ToolError(f"This compositor does not offer {interface}. Use sway, or an X11 session.")
        padded = interface.encode() + bytes(4 - len(interface) % 4)
        version = _words(1)
        return self._make(self._registry, BIND, _words(self._offered[interface], len(interface) + 1) + padded + version)

    def _make(self, maker: int, opcode: int, body: bytes = b"") -> int:
        made = next(self._ids)
        self._socket.sendall(_message(maker, opcode, body + _words(made)))
        return made

    def _until_done(self) -> list[tuple[int, int, bytes]]:
        """The events that arrive before the compositor has handled every request."""
        done, events = self._make(DISPLAY, SYNC), list[tuple[int, int, bytes]]()
        while header := self._events.read(8):
            sender, packed = struct.unpack("II", header)
            length, opcode = divmod(packed, 1 << 16)
            body = self._events.read(length - 8)
            if sender == done:
                return events
            events.append((sender, opcode, body))
        raise ToolError("The compositor closed the connection. Start a new conversation to connect again.")


def _message(receiver: int, opcode: int, body: bytes = b"") -> bytes:
    return _words(receiver, (len(body) + 8) << 16 | opcode) + body


def _words(*values: int) -> bytes:
    return b"".join(struct.pack("I", value & 0xFFFFFFFF) for value in values)
