"""What a slash command opens when it stands alone. Each is a module here, with `show(screen)`."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from infer.app.slash.table import COMMANDS
from infer.core.errors import UsageError
from infer.core.slash import SlashCommand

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


def panel_commands(show: Callable[[str], object]) -> list[SlashCommand]:
    """The commands that only this front has."""

    def run(name: str, chat: object, text: str) -> None:
        if text:
            raise UsageError(f"Type /{name} alone.")
        show(name)

    shared = {name for command in COMMANDS for name in command.names}
    return [SlashCommand((name,), "", PANELS[name][1], partial(run, name)) for name in PANELS if name not in shared]
