"""Computer use: the screen, the pointer and the keyboard of the user's desktop."""

from collections.abc import Iterator

from infer.core.context import Context
from infer.core.kits import Kit
from infer.core.rules import Rule
from infer.host.tools.settings import switched_on
from infer.kits.desktop.grant import AskOnce
from infer.kits.desktop.screenshots import MaskOldScreenshots
from infer.kits.desktop.tools import TOOLS, get_latest_screenshot


def kits(ctx: Context) -> Iterator[Kit]:
    def is_enabled(name: str) -> bool:
        section = "screenshot" if name == get_latest_screenshot.name else f"tools.{name}"
        return bool(ctx.settings[f"computer_use.{section}.enabled"])

    yield switched_on(ctx.settings, Kit("desktop", tuple(filter(is_enabled, TOOLS)), TOOLS.values, resident=True))


def rules(ctx: Context) -> list[Rule]:
    return [ctx.use(AskOnce), MaskOldScreenshots()]
