"""What the tools need of a display. Positions are in its own units: pixels on X11, points on macOS."""

from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from infer.kits.desktop.keys import Combo

if TYPE_CHECKING:
    from PIL.Image import Image

Button = Literal["left", "middle", "right"]
Direction = Literal["vertical", "horizontal"]
Point = tuple[int, int]
Size = tuple[int, int]


class Window(NamedTuple):
    app: str
    title: str
    pid: int  # 0 if it does not say


class Display(Protocol):
    """Each action releases whatever it presses before it returns."""

    def size(self) -> Size: ...

    def picture(self) -> "Image":
        """It may have more pixels than the display has units."""

    def pointer(self) -> Point | None:
        """None where the display does not tell."""

    def move(self, point: Point) -> None: ...

    def click(self, point: Point, button: Button, clicks: int) -> None: ...

    def scroll(self, direction: Direction, clicks: int) -> None:
        """Positive is down or right."""

    def type(self, text: str, delay_ms: int) -> None: ...

    def press(self, combo: Combo) -> None: ...

    def focused(self) -> Window | None: ...

    def windows_at(self, point: Point) -> list[Window]:
        """Those that may get a click there. The pointer is there already."""

    def activate(self, app: str) -> bool:
        """Whether there is such an application."""

    def close(self) -> None: ...
