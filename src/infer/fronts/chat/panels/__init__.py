"""What a slash command opens when it stands alone. Each is a module here, with `show(screen)`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from infer.fronts.chat.screen import ChatScreen

PANELS: dict[str, tuple[str, str]] = {}  # by command: its module, and its line in /help


def show_panel(command: str, screen: "ChatScreen") -> None:
    import_module(f"{__name__}.{PANELS[command][0]}").show(screen)
