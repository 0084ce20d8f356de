"""The screen as the model sees it: scaled down, with its shape kept."""

from typing import NamedTuple, Self

from infer.core.errors import ToolError
from infer.kits.desktop.display import Point, Size

CORNER = 2  # its side, in the display's units


class Frame(NamedTuple):
    screen: Size
    size: Size

    @classmethod
    def within(cls, screen: Size, box: Size) -> Self:
        scale = min(1, box[0] / screen[0], box[1] / screen[1])
        return cls(screen, (max(round(screen[0] * scale), 1), max(round(screen[1] * scale), 1)))

    def on_screen(self, x: int, y: int) -> Point:
        """The middle of that pixel. The corners are left to the user, who stops the agent there."""
        (width, height), (screen_width, screen_height) = self.size, self.screen
        if not (0 <= x < width and 0 <= y < height):
            raise ToolError(f"({x}, {y}) is outside the screenshot, which is {width}x{height}.")
        x, y = int((x + 0.5) * screen_width / width), int((y + 0.5) * screen_height / height)
        return (min(max(x, CORNER), screen_width - 1 - CORNER) if self.is_corner((x, y)) else x), y

    def is_corner(self, point: Point) -> bool:
        sides = zip(point, self.screen, strict=True)
        return all(0 <= min(place, length - 1 - place) < CORNER for place, length in sides)
