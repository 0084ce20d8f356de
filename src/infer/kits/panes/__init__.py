"""Pair mode: the agent reads the panes of its tmux window, and types into one of them."""

from infer.core.context import Context
from infer.core.kits import Kit
from infer.core.rules import Rule
from infer.core.slash import SlashCommand
from infer.host.tools.settings import as_configured
from infer.kits.panes.observe import Observe
from infer.kits.panes.shell import ExecShell
from infer.kits.panes.tools import pane_keys, pane_paste, pane_read, pane_run, pane_wait


def kits(ctx: Context) -> list[Kit]:
    tools = (pane_run, pane_keys, pane_paste, pane_wait, pane_read)
    return [as_configured(ctx.settings, Kit("panes", tuple(tool.name for tool in tools), lambda: tools, resident=True))]


def rules(ctx: Context) -> list[Rule]:
    return [Observe()]


def commands(ctx: Context) -> list[SlashCommand]:
    about = "Have a nested or remote shell in the exec pane tell when commands end"
    return [SlashCommand(("prepare",), "[bash|zsh|fish]", about, lambda _, text: ctx.use(ExecShell).prepare(text))]
