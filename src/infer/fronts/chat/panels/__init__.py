"""What a slash command opens when it stands alone. Each is a module here, with `show(screen)`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from infer.fronts.chat.screen import ChatScreen

PANELS: dict[str, tuple[str, str]] = {  # by command: its module, and its line in /help
    "keys": ("keys", "Show the keys"),
    "theme": ("theme", "Choose the colours; or /theme NAME"),
    **dict.fromkeys(("model", "models"), ("models", "Choose the model")),
    **dict.fromkeys(("conversations", "session", "sessions", "resume"), ("conversations", "Go to a conversation")),
    "rewind": ("rewind", "Go back to before one of your messages"),
    "tasks": ("tasks", "Watch subagents, background commands and A2A tasks"),
    "diff": ("diff", "View, stage, discard and commit changes"),
    "explorer": ("explorer", "Browse files, and quote lines into the prompt"),
}


def show_panel(command: str, screen: "ChatScreen") -> None:
    import_module(f"{__name__}.{PANELS[command][0]}").show(screen)
