"""The choice of a theme, which shows while the cursor is on it."""

from typing import TYPE_CHECKING

from infer.core.errors import InferError
from infer.fronts.chat.picker import Picker, Row
from infer.fronts.chat.themes import apply_theme

if TYPE_CHECKING:
    from infer.fronts.chat.screen import ChatScreen

KEY = ("chat", "theme")


def show(screen: "ChatScreen") -> None:
    app, before = screen.app, screen.app.theme
    themes = sorted(app.available_themes.items())
    rows = [Row(name, (name, "dark" if theme.dark else "light"), current=name == before) for name, theme in themes]
    picker = Picker("Theme", lambda: rows, on_highlight=lambda name: apply_theme(app, name))

    def close(name: str | None) -> None:
        if name:
            choose(screen, name)
        else:
            app.theme = before

    app.push_screen(picker, close)


def choose(screen: "ChatScreen", name: str) -> None:
    if fault := apply_theme(screen.app, name):
        screen.say(fault, "bad", "✗")
    else:
        screen.run_worker(lambda: screen.app.call_from_thread(screen.say, _save(screen, name)), thread=True)


def _save(screen: "ChatScreen", name: str) -> str:
    from infer.host.settings.editing import write_setting
    from infer.host.settings.layers import Settings
    from infer.host.settings.places import file_for

    settings = screen.settings
    assert isinstance(settings, Settings)
    file = file_for(KEY, settings.home / ".infer")
    try:
        write_setting(settings, file, KEY, name)
    except InferError as error:
        return f"The theme is {name}, for this chat only. {error}"
    source = settings.source("chat.theme")
    is_outranked = settings.strength("chat.theme") and source != str(file.path)
    return f"The theme is {name}." + (f" At the next start, {source} decides." if is_outranked else "")
