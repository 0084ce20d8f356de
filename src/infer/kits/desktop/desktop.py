"""One conversation's hands on the display, and the limits on them."""

import platform
import time
from collections import deque
from collections.abc import Iterable

from infer.core.context import Context, Settings
from infer.core.errors import ToolError
from infer.host import extras
from infer.kits.desktop.display import Display, Point, Window
from infer.kits.desktop.frame import Frame
from infer.kits.desktop.grant import AskOnce
from infer.kits.desktop.keys import Combo, bursts_of, parse_combo
from infer.kits.desktop.own_terminal import hosts_of_infer

BURST_MS = 200  # the most typing between two looks at whether to stop
LONGEST_BURST = 16
SETTLING = 0.3  # seconds for windows to redraw after an action
SPECIAL = {"\n": parse_combo("enter"), "\t": parse_combo("tab")}


class Desktop:
    def __init__(self, ctx: Context) -> None:
        self._ctx, self._settings = ctx, ctx.settings
        self._grant = ctx.use(AskOnce)
        self._recent: deque[float] = deque()
        self._moved_to: Point | None = None
        self._acted_at = 0.0
        self.display = _open_display(ctx.settings)

    def frame(self) -> Frame:
        shot = self._settings["computer_use.screenshot"]
        return Frame.within(self.display.size(), (shot["target_width"], shot["target_height"]))

    def look(self) -> Frame:
        self._ctx.cancel.sleep(self._acted_at + SETTLING - time.monotonic())
        self._check(frame := self.frame())
        return frame

    def act(self) -> Frame:
        """Every action starts with this."""
        self._wait_for_allowance()
        self._check(frame := self.frame())
        self._acted_at = time.monotonic()
        return frame

    def move(self, point: Point) -> None:
        self.display.move(point)
        self._moved_to = point

    def aim(self, point: Point | None) -> Point:
        """Put the pointer there, or leave it where it is, over a window that the agent may use."""
        if not (point := point or self.display.pointer() or self._moved_to):
            raise ToolError("This display does not tell where the pointer is. Call mouse_move first.")
        self.move(point)
        self._spare(self.display.windows_at(point), hosts_of_infer(self._settings))
        return point

    def press(self, combo: Combo) -> None:
        self.act()
        self._spare([self.display.focused()], hosts_of_infer(self._settings))
        self.display.press(combo)

    def type(self, text: str) -> None:
        delay = self._settings["computer_use.tools.keyboard_type.typing_delay_ms"]
        bursts = bursts_of(text, min(BURST_MS // (delay + 1), LONGEST_BURST) or 1)
        frame, hosts, typed = self.act(), hosts_of_infer(self._settings), 0
        for burst in bursts:
            self._check(frame)
            self._spare([self.display.focused()], hosts, f" Typed {typed} characters." * bool(typed))
            if burst in SPECIAL:
                self.display.press(SPECIAL[burst])
            else:
                self.display.type(burst, delay)
            typed += len(burst)
            self._acted_at = time.monotonic()

    def close(self) -> None:
        self.display.close()

    def _check(self, frame: Frame) -> None:
        self._grant.check()
        if (pointer := self.display.pointer()) and frame.is_corner(pointer):
            self._grant.stop("the pointer is in a corner of the screen")

    def _spare(self, windows: Iterable[Window | None], hosts: set[int], progress: str = "") -> None:
        for window in windows:
            if window and window.pid in hosts:
                raise ToolError(f"infer itself runs in that application, so it gets no input. Use another.{progress}")

    def _wait_for_allowance(self) -> None:
        limit = self._settings["computer_use.rate_limit"]
        if not limit["enabled"]:
            return
        if len(self._recent) >= max(limit["max_actions_per_minute"], 1):
            free_at = self._recent.popleft() + limit["window_seconds"]
            if (wait := free_at - time.monotonic()) > 1:
                self._ctx.notify(f"Waiting {wait:.0f} s: computer_use.rate_limit is reached.")
            while time.monotonic() < free_at:
                self._ctx.cancel.sleep(BURST_MS / 1000)
                self._grant.check()
        self._recent.append(time.monotonic())


def _open_display(settings: Settings) -> Display:
    extras.require("desktop", "Computer use")
    from infer.kits.desktop import macos, wayland, x11

    if platform.system() == "Darwin":
        return macos.MacOS(settings)
    if settings.env.get("WAYLAND_DISPLAY"):
        return wayland.Wayland(settings)
    if settings.env.get("DISPLAY"):
        return x11.X11(settings)
    raise ToolError("There is no display: neither WAYLAND_DISPLAY nor DISPLAY is set. Start infer on the desktop.")
