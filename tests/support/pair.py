"""A tmux window with a shell in %0 and infer in %1."""

import shlex

from support.command import EXECUTABLE

QUIET = {"conversation": {"title_generation": {"enabled": False}}}


def open_shell(tmux):
    shell = ["env", "PS1=ready> ", "bash", "--norc"]
    tmux("new-session", "-d", "-x", 200, "-y", 60, "-c", tmux.infer.workspace, *shell)
    tmux.until("ready>")


def beside(tmux, *arguments):
    line = f"{shlex.join([EXECUTABLE, *arguments])}; echo status $?; sleep 600"
    tmux("split-window", "-h", "-c", tmux.infer.workspace, "bash", "-c", line)


def enter(tmux, line, pane="%1"):
    tmux.keys("-t", pane, "-l", line)
    tmux.keys("-t", pane, "Enter")


def screen(tmux, pane):
    return tmux("capture-pane", "-p", "-S", "-", "-t", pane)


def inside(tmux):
    """The environment of a program in the window that has no pane, as in a popup."""
    return {"TMUX": f"{tmux.socket},0,0"}
