"""The desktop's tools. Coordinates are those of the screenshot."""

from typing import Annotated

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.tools import Effect, Result, tool
from infer.kits.desktop.desktop import Desktop
from infer.kits.desktop.display import Button, Direction
from infer.kits.desktop.keys import parse_combo
from infer.kits.desktop.screenshots import encoded

MOST_NOTCHES = 50


@tool(Effect.READS | Effect.OUTSIDE)
def get_latest_screenshot(ctx: Context) -> Result:
    """See the screen as it is now. Mouse coordinates are pixels of this image, from its top left."""
    desktop = ctx.use(Desktop)
    width, height = desktop.look().size
    image = encoded(desktop.display.picture(), (width, height), ctx.settings)
    return Result(f"The screen, at {width}x{height}.", images=[image])


@tool(Effect.ACTS)
def mouse_move(ctx: Context, x: int, y: int) -> str:
    """Move the pointer."""
    desktop = ctx.use(Desktop)
    desktop.move(desktop.act().on_screen(x, y))
    return "Moved."


@tool(Effect.ACTS | Effect.SENDS)
def mouse_click(
    ctx: Context,
    x: int | None = None,
    y: int | None = None,
    button: Button = "left",
    clicks: Annotated[int, "1 to 3"] = 1,
) -> str:
    """Click at x and y, or else where the pointer is."""
    if (x is None) != (y is None) or not 1 <= clicks <= 3:
        raise ToolError("Give both x and y or neither, and 1 to 3 clicks.")
    desktop = ctx.use(Desktop)
    frame = desktop.act()
    point = desktop.aim(None if x is None or y is None else frame.on_screen(x, y))
    desktop.display.click(point, button, clicks)
    return "Clicked."


@tool(Effect.ACTS)
def mouse_scroll(
    ctx: Context, clicks: Annotated[int, "positive is down or right"], direction: Direction = "vertical"
) -> str:
    """Turn the wheel where the pointer is."""
    if not 1 <= abs(clicks) <= MOST_NOTCHES:
        raise ToolError(f"Give 1 to {MOST_NOTCHES} clicks, negative for up or left.")
    desktop = ctx.use(Desktop)
    desktop.act()
    desktop.aim(None)
    desktop.display.scroll(direction, clicks)
    return "Scrolled."


@tool(Effect.ACTS | Effect.SENDS)
def keyboard_type(ctx: Context, text: str = "", key_combo: Annotated[str, "such as ctrl+c or enter"] = "") -> str:
    """Type text into the focused window, or press one key combination."""
    if bool(text) == bool(key_combo):
        raise ToolError("Give either text or key_combo.")
    if key_combo:
        ctx.use(Desktop).press(parse_combo(key_combo))
        return "Pressed."
    if len(text) > (most := ctx.settings["computer_use.tools.keyboard_type.max_text_length"]):
        raise ToolError(f"The text has {len(text)} characters, and one call types at most {most}. Nothing was typed.")
    ctx.use(Desktop).type(text)
    return "Typed."


@tool(Effect.READS | Effect.OUTSIDE)
def get_focused_app(ctx: Context) -> str:
    """The application that has the keyboard, and its title."""
    desktop = ctx.use(Desktop)
    desktop.look()
    window = desktop.display.focused()
    return f"{window.app}: {window.title:.300}" if window else "No application has the focus."


@tool(Effect.ACTS)
def activate_app(ctx: Context, bundle_id: Annotated[str, "on Linux, the window class or app id"]) -> str:
    """Give the focus to a running application."""
    desktop = ctx.use(Desktop)
    desktop.act()
    if not (bundle_id and bundle_id.isprintable() and desktop.display.activate(bundle_id)):
        raise ToolError(f"No running application is called {bundle_id[:100]!r}. Click on its window instead.")
    return "Activated."


TOOLS = {
    each.name: each
    for each in (
        get_latest_screenshot,
        mouse_move,
        mouse_click,
        mouse_scroll,
        keyboard_type,
        get_focused_app,
        activate_app,
    )
}
