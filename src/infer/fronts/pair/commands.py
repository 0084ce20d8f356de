"""The slash commands that pair mode adds or extends."""

from collections.abc import Callable

from infer.app.chat import Chat
from infer.app.slash.info import info
from infer.core.errors import UsageError
from infer.core.slash import SlashCommand
from infer.fronts.pair.watch import Watch
from infer.host.terminal import tell
from infer.host.terminal.tables import table
from infer.host.tmux.foreground import foreground
from infer.kits.panes.window import Window

USAGE = "Usage: /watch GOAL, such as `/watch explain any error`. /watch off ends it."


def commands(watch: Callable[[Chat, str], str]) -> list[SlashCommand]:
    return [
        SlashCommand(("watch",), "GOAL | off", "Comment on the panes as they change", watch),
        SlashCommand(("info",), "", "Show the model, the context, the cost and the panes", _info),
        SlashCommand(("reset",), "", "Begin a new conversation, and clear the idle panes", _reset),
    ]


def watch_until_interrupted(chat: Chat, goal: str) -> str:
    """For the line chat, which does one thing at a time."""
    if goal in ("", "off"):
        raise UsageError(USAGE)
    watch = Watch(chat.ctx, goal)
    tell("Watching the panes. Ctrl-C ends it.", dim=True)
    for _ in watch.moments():
        watch.look(chat)
    return ""


def _info(chat: Chat, text: str) -> str:
    window = chat.ctx.use(Window)
    exec_id = window.exec_id or f"%{chat.ctx.settings['pair.exec_pane'].removeprefix('%')}"
    rows = [
        {"pane": pane.id, "role": "exec" if pane.id == exec_id else "read", "running": pane.command, "in": pane.path}
        for pane in window.panes()
    ]
    return f"{info(chat, text)}\n\n{table(rows) if rows else 'This window has no other pane.'}"


def _reset(chat: Chat, text: str) -> str:
    window = chat.ctx.use(Window)
    idle = [pane.id for pane in window.panes() if foreground(pane).is_idle_shell]  # a program would take the key
    for pane in idle:
        window.tmux("send-keys", "-R", "-t", pane)
        window.tmux("clear-history", "-t", pane)
        window.tmux.press(pane, "C-l")
    chat.switch(keep_settings=True)
    return f"Began a new conversation, and cleared {', '.join(idle) or 'no pane'}."
