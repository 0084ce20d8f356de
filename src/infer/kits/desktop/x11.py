"""X11: xdotool acts, since it can type what the keyboard's layout lacks, and the server is asked about windows."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import Xlib.threaded  # noqa: F401  # tools that only look run in parallel
from PIL import Image, ImageGrab
from Xlib import X, display, error

from infer.core.context import Settings
from infer.core.errors import ToolError
from infer.kits.desktop.display import Button, Direction, Point, Size, Window
from infer.kits.desktop.keys import Combo
from infer.kits.desktop.programs import run

BUTTONS = {"left": 1, "middle": 2, "right": 3}
WHEEL = {"vertical": (4, 5), "horizontal": (6, 7)}


class X11:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        try:
            self._server = display.Display(settings.env["DISPLAY"])
        except error.DisplayError as failure:
            raise ToolError(f"{failure}. Check DISPLAY and XAUTHORITY.") from None
        self._root = self._server.screen().root

    def size(self) -> Size:
        geometry = self._root.get_geometry()
        return geometry.width, geometry.height

    def picture(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self._settings.env["DISPLAY"])

    def pointer(self) -> Point:
        place = self._root.query_pointer()
        return place.root_x, place.root_y

    def move(self, point: Point) -> None:
        self._xdotool("mousemove", *point)

    def click(self, point: Point, button: Button, clicks: int) -> None:
        self._xdotool("mousemove", *point, "click", "--repeat", clicks, "--delay", 40, BUTTONS[button])

    def scroll(self, direction: Direction, clicks: int) -> None:
        self._xdotool("click", "--repeat", abs(clicks), "--delay", 5, WHEEL[direction][clicks > 0])

    def type(self, text: str, delay_ms: int) -> None:
        for needs_shift, letters in groupby(text, lambda letter: letter.isupper() and not letter.isascii()):
            if needs_shift:  # `type` makes É small where the layout lacks it
                self._xdotool("key", *(f"shift+{Combo([], letter).keysym}" for letter in letters))
            else:
                self._xdotool("type", "--delay", delay_ms, "--file", "-", stdin="".join(letters))

    def press(self, combo: Combo) -> None:
        self._xdotool("key", "+".join([*combo.modifiers, combo.keysym]))

    def focused(self) -> Window | None:
        focus = self._server.get_input_focus().focus
        follows_pointer = focus in (X.PointerRoot, self._root)
        return next(self._applications(self._under_pointer() if follows_pointer else focus), None)

    def windows_at(self, point: Point) -> list[Window]:
        return list(self._applications(self._under_pointer()))

    def activate(self, app: str) -> bool:
        for window in _descendants(self._root):
            if app.lower() in map(str.lower, window.get_wm_class() or ()):
                if window.get_wm_state():  # a window manager has it
                    self._xdotool("windowactivate", "--sync", window.id)
                    return True
                if window.get_attributes().map_state == X.IsViewable:
                    self._xdotool("windowraise", window.id, "windowfocus", window.id)
                    return True
        return False

    def close(self) -> None:
        self._server.close()

    def _under_pointer(self) -> Any:
        window = self._root
        while child := window.query_pointer().child:
            window = child
        return window

    def _applications(self, window: Any) -> Iterator[Window]:
        """From the inside out: a widget lies in its application's window, and that in the window manager's frame."""
        while window:
            if names := window.get_wm_class():
                title = self._property(window, "_NET_WM_NAME") or self._property(window, "WM_NAME") or b""
                [pid] = self._property(window, "_NET_WM_PID") or [0]
                yield Window(names[1], title.decode(errors="replace"), pid)
            window = window.query_tree().parent

    def _property(self, window: Any, name: str) -> Any:
        found = window.get_full_property(self._server.get_atom(name), X.AnyPropertyType)
        return found and found.value

    def _xdotool(self, *words: object, stdin: str = "") -> None:
        run(self._settings, "xdotool", *words, stdin=stdin)


def _descendants(window: Any) -> Iterator[Any]:
    """The uppermost first."""
    for child in reversed(window.query_tree().children):
        yield child
        yield from _descendants(child)
