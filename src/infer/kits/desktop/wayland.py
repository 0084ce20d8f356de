"""Wayland under sway: grim sees, wtype types, and swaymsg knows the windows."""

import json
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from PIL import Image

from infer.core.context import Settings
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.kits.desktop.display import Button, Direction, Point, Size, Window
from infer.kits.desktop.keys import Combo
from infer.kits.desktop.programs import run
from infer.kits.desktop.virtual_pointer import VirtualPointer


class Wayland:
    def __init__(self, settings: Settings) -> None:
        if not settings.env.get("SWAYSOCK"):
            raise ToolError("On Wayland, computer use needs sway, and SWAYSOCK is not set. Use sway or an X11 session.")
        self._settings = settings
        self._mouse = VirtualPointer(Path(settings.env.get("XDG_RUNTIME_DIR", ""), settings.env["WAYLAND_DISPLAY"]))

    def size(self) -> Size:
        layout = self._tree()["rect"]
        return layout["width"], layout["height"]

    def picture(self) -> Image.Image:
        return Image.open(BytesIO(run(self._settings, "grim", "-t", "ppm", "-")))

    def pointer(self) -> None:
        return None

    def move(self, point: Point) -> None:
        self._mouse.move(point, self.size())

    def click(self, point: Point, button: Button, clicks: int) -> None:
        self.move(point)
        self._mouse.click(button, clicks)

    def scroll(self, direction: Direction, clicks: int) -> None:
        self._mouse.scroll(direction, clicks)

    def type(self, text: str, delay_ms: int) -> None:
        run(self._settings, "wtype", "-d", max(delay_ms, 1), "-", stdin=text)

    def press(self, combo: Combo) -> None:
        names = ["logo" if name == "super" else name for name in combo.modifiers]
        down, up = ([word for name in names for word in (flag, name)] for flag in ("-M", "-m"))
        run(self._settings, "wtype", *down, "-k", combo.keysym, *up)

    def focused(self) -> Window | None:
        return next((_window(view) for view in _views(self._tree()) if view["focused"]), None)

    def windows_at(self, point: Point) -> list[Window]:
        tree = self._tree()
        x, y = point[0] + tree["rect"]["x"], point[1] + tree["rect"]["y"]
        return [_window(view) for view in _views(tree) if view["visible"] and _covers(view["rect"], x, y)]

    def activate(self, app: str) -> bool:
        view = next((view for view in _views(self._tree()) if _window(view).app.lower() == app.lower()), None)
        if view:
            run(self._settings, "swaymsg", f"[con_id={view['id']}] focus")
        return bool(view)

    def close(self) -> None:
        self._mouse.close()

    def _tree(self) -> Json:
        return dict(json.loads(run(self._settings, "swaymsg", "-t", "get_tree").decode(errors="replace")))


def _views(node: Json) -> Iterator[Json]:
    if "pid" in node:
        yield node
    for child in (*node.get("nodes", ()), *node.get("floating_nodes", ())):
        yield from _views(child)


def _window(view: Json) -> Window:
    app = view.get("app_id") or view.get("window_properties", {}).get("class", "")
    return Window(app, view["name"] or "", view["pid"])


def _covers(rect: dict[str, int], x: int, y: int) -> bool:
    return 0 <= x - rect["x"] < rect["width"] and 0 <= y - rect["y"] < rect["height"]
