"""A shell's prompt: whether anything is typed at it, and the hook that marks where commands start and end."""

import re
import time
from collections.abc import Callable
from unicodedata import combining, east_asian_width

from infer.core.cancel import Cancel
from infer.host.tmux.client import Pane, Tmux

# Each is one line that needs no file and no tmux where the shell runs, and that does no harm when it is run twice.
# Terminals ignore the sequence. `$?` is handed on, for prompts that show it.
HOOKS = {
    "bash": r"""__infer() { local s=$?; printf '\e]7717;%d\a' $s; return $s; };"""
    r""" [[ $PROMPT_COMMAND == __infer* ]] || PROMPT_COMMAND=__infer$'\n'$PROMPT_COMMAND PS0=$PS0'\e]7717;start\a';"""
    r""" export -n PROMPT_COMMAND PS0""",
    "zsh": r"""__infer() { printf '\e]7717;%d\a' $? }; __infer_start() { printf '\e]7717;start\a' };"""
    r""" precmd_functions=(__infer ${precmd_functions:#__infer});"""
    r""" preexec_functions=(${preexec_functions:#__infer_start} __infer_start)""",
    "fish": r"""function __infer -e fish_postexec; printf '\e]7717;%d\a' $status; end;"""
    r""" function __infer_start -e fish_preexec; printf '\e]7717;start\a'; end""",
}
SIGN = "[$#%>\u276f\u00bb\u03bb]"
BARE_PROMPT = re.compile(rf"(?:(?!{SIGN} ).)*{SIGN} ")
CONTINUATION = re.compile(r"(?:(?:[db]?quote|heredoc|cmdsubst|cmdand|cmdor|pipe|for|while|if|then|cursh) ?)*> ")
PROBE = "#"


def hook_line(shell: str, pane: Pane) -> str:
    """It wipes itself off the screen, and its leading space keeps it out of most histories.

    The first row is erased apart, because tmux moves what is erased from the top corner into the scrollback.
    """
    line = rf" {HOOKS[shell]}; printf '\e[%dA\r\e[2K\n\e[J\e[A' "
    return f"{line}{(pane.column + len(line) + 2) // pane.width + 1:02}"


def looks_like_prompt(tmux: Tmux, pane: Pane) -> bool:
    """For a shell on another machine, of which only the screen is known."""
    return not pane.is_full_screen and bool(re.search("[$#%\u276f] $|@.*> $", _around_cursor(tmux, pane)[0]))


def has_typing(tmux: Tmux, pane: Pane, cancel: Cancel, *, edits_lines: bool) -> bool:
    """Whether the command line holds anything. Where the prompt's looks do not tell, the line editor is tried."""
    before, after = _around_cursor(tmux, pane)
    if after[:2].strip() or CONTINUATION.fullmatch(before):
        return True
    if BARE_PROMPT.fullmatch(before):
        return False
    return not edits_lines or _can_go_left(tmux, pane, before, cancel)


def until(condition: Callable[[], object], seconds: float, cancel: Cancel) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        cancel.sleep(0.005)
    return True


def _can_go_left(tmux: Tmux, pane: Pane, before: str, cancel: Cancel) -> bool:
    """A character typed after the move shows when the shell has made it. Both are taken back."""
    probe = "%" if before.endswith(PROBE) else PROBE

    def shown() -> str:
        return _around_cursor(tmux, tmux.pane(pane.id) or pane)[0]

    tmux.press(pane.id, "Left", probe)
    try:
        until(lambda: shown().endswith(probe), 2, cancel)
        has_moved = shown() != before + probe
    finally:
        tmux.press(pane.id, "BSpace")
    if has_moved:
        tmux.press(pane.id, "Right")
    return has_moved


def _around_cursor(tmux: Tmux, pane: Pane) -> tuple[str, str]:
    line, cells = tmux.cursor_line(pane) + " " * pane.width, 0
    for at, letter in enumerate(line):
        if cells >= pane.column:
            return line[:at], line[at:]
        cells += 0 if combining(letter) else 2 if east_asian_width(letter) in "WF" else 1
    return line, ""
