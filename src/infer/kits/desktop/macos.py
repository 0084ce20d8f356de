"""macOS, through screencapture and one fixed script for osascript, which gets its arguments as JSON."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from infer.core.context import Settings
from infer.core.errors import ToolError
from infer.host.files import make_private_folder
from infer.kits.desktop.display import Button, Direction, Point, Size, Window
from infer.kits.desktop.keys import Combo
from infer.kits.desktop.programs import run

SCRIPT = Path(__file__).with_suffix(".js")
MODIFIERS = {"ctrl": "control down", "alt": "option down", "shift": "shift down", "super": "command down"}
KEY_CODES = {"Return": 36, "Tab": 48, "space": 49, "BackSpace": 51, "Escape": 53, "Delete": 117, "Home": 115}
KEY_CODES |= {"End": 119, "Page_Up": 116, "Page_Down": 121, "Left": 123, "Right": 124, "Down": 125, "Up": 126}
KEY_CODES |= {f"F{n}": code for n, code in enumerate((122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111), 1)}


class MacOS:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def size(self) -> Size:
        width, height = self._script("size")
        return width, height

    def picture(self) -> Image.Image:
        make_private_folder(hidden := self._settings.home / ".infer")  # commands can read the usual temporary folder
        with TemporaryDirectory(dir=hidden) as folder:
            run(self._settings, "screencapture", "-x", "-m", "-t", "png", path := Path(folder, "screen.png"))
            with Image.open(path) as picture:
                return picture.copy()

    def pointer(self) -> Point:
        x, y = self._script("pointer")
        return x, y

    def move(self, point: Point) -> None:
        self._script("move", *point)

    def click(self, point: Point, button: Button, clicks: int) -> None:
        self._script("click", *point, button, clicks)

    def scroll(self, direction: Direction, clicks: int) -> None:
        self._script("scroll", *((-clicks, 0) if direction == "vertical" else (0, -clicks)))

    def type(self, text: str, delay_ms: int) -> None:
        self._script("type", text, delay_ms / 1000)

    def press(self, combo: Combo) -> None:
        self._script("press", KEY_CODES.get(combo.key, combo.key), [MODIFIERS[name] for name in combo.modifiers])

    def focused(self) -> Window:
        return Window(*self._script("focused"))

    def windows_at(self, point: Point) -> list[Window]:
        return [Window(*window) for window in self._script("windowsAt", *point)]

    def activate(self, app: str) -> bool:
        return bool(self._script("activate", app))

    def close(self) -> None:
        pass

    def _script(self, *call: object) -> Any:
        try:
            return json.loads(run(self._settings, "osascript", "-l", "JavaScript", SCRIPT, json.dumps(call)))
        except ToolError as error:
            raise ToolError(f"{error}\nThe terminal needs Accessibility, under Privacy & Security.") from None
