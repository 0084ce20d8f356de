"""Usage: infer pair [FIRST MESSAGE]

A chat that sees the other panes of your tmux window, and runs commands in one of them once you approve.
Outside tmux it starts a session.

  infer pair "why does the build fail"
  infer pair -f task.md --exec-pane %3 --read-panes %1,%2
"""

import subprocess
import sys
from pathlib import Path

from infer.app.profiles import PAIR
from infer.cli.arguments import Arguments, Flag
from infer.cli.commands import chat, repl
from infer.cli.start import gather
from infer.core.context import Context, User
from infer.core.errors import UsageError
from infer.core.log import Log
from infer.fronts.lines import Lines
from infer.host.prompts import PromptFiles
from infer.host.settings.layers import Settings
from infer.host.tmux.client import find_tmux
from infer.host.tmux.launch import launch_command, private_folder

FLAGS = [
    Flag("--exec-pane", "Run commands in this pane, such as %3", "PANE", "pair.exec_pane"),
    Flag("--read-panes", "Read only these panes, and the exec pane: %1,%2", "PANES", "pair.read_panes"),
]


def run(arguments: Arguments, settings: Settings) -> int:
    tmux = find_tmux(settings)
    if not settings.env.get("TMUX"):
        return _start_session(tmux, arguments, settings)
    _check_panes(settings)
    if chat.has_screen(settings):
        from infer.fronts.pair.app import PairApp

        return chat.on_screen(arguments, settings, PAIR, PairApp)
    from infer.fronts.pair.commands import commands, watch_until_interrupted

    return repl.run(arguments, settings, PAIR, commands(watch_until_interrupted))


def _start_session(tmux: str, arguments: Arguments, settings: Settings) -> int:
    if settings["pair.exec_pane"] or settings["pair.read_panes"]:
        raise UsageError("--exec-pane and --read-panes name panes of the window that you are in. Run this inside tmux.")
    if not chat.has_screen(settings):
        raise UsageError("A tmux session needs a terminal. Run `infer pair` from one, or inside tmux.")
    gather(arguments)  # in the new session, the error would come after the terminal has been taken
    with private_folder(settings) as folder:
        command = [tmux, "new-session", *launch_command(folder, settings, sys.argv[1:], Path.cwd())]
        return subprocess.run(command, env=settings.env, cwd=settings.workspace, check=False).returncode


def _check_panes(settings: Settings) -> None:
    """Before there is a conversation, or a screen to hide the error."""
    from infer.kits.panes.window import Window

    nobody, prompts = User("", "", {}), PromptFiles(settings)
    Window(Context(conversation="", settings=settings, user=nobody, prompts=prompts, log=Log(), front=Lines())).check()
