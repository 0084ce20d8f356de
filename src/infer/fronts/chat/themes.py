"""The chat's colours."""

from typing import Any

from textual.app import App
from textual.theme import Theme

from infer.host.settings.schema.chat import DEFAULT_THEME

OWN = (
    Theme(
        "github-light",
        primary="#0969da",
        secondary="#1b7c83",
        accent="#8250df",
        success="#1a7f37",
        warning="#9a6700",
        error="#cf222e",
        foreground="#1f2328",
        background="#ffffff",
        surface="#f0f3f6",
        panel="#d0d7de",
        dark=False,
    ),
    Theme(
        "charm",
        primary="#7d56f4",
        secondary="#00a4ff",
        accent="#ff5fd2",
        success="#04b575",
        warning="#f5c95c",
        error="#ff5f87",
        foreground="#dfdbdd",
        background="#201f26",
        surface="#2d2c35",
        panel="#3a3943",
    ),
)


def install_themes(app: App[Any], chosen: str) -> None:
    """The ansi themes go: the transcript needs real colours to mix."""
    for theme in OWN:
        app.register_theme(theme)
    for name in [name for name, theme in app.available_themes.items() if theme.ansi]:
        app.unregister_theme(name)
    app.theme = chosen if chosen in app.available_themes else DEFAULT_THEME


def apply_theme(app: App[Any], name: str) -> str:
    """Returns what was wrong, if anything."""
    if name not in app.available_themes:
        return f"There is no theme {name}. /theme lists them."
    app.theme = name
    return ""
