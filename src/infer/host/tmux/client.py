"""Commands to the tmux server that `$TMUX` names."""

import shutil
import subprocess
from typing import NamedTuple
from uuid import uuid4

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.sandbox.search_path import safe_path

FIELDS = "pane_id pane_tty pane_pid alternate_on pane_pipe pane_width cursor_x cursor_y"
FIELDS += " pane_current_command pane_current_path"


class TmuxError(InferError):
    """tmux refused a command."""


class Pane(NamedTuple):
    id: str  # such as %3
    tty: str
    pid: int
    is_full_screen: bool
    is_piped: bool
    width: int
    column: int  # of the cursor
    row: int
    command: str  # the name of the program in the foreground
    path: str


def find_tmux(settings: Settings) -> str:
    if not (program := shutil.which("tmux", path=safe_path(settings))):
        raise InferError("Pair mode needs tmux. Install it with `apt install tmux` or `brew install tmux`.")
    return program


class Tmux:
    def __init__(self, settings: Settings) -> None:
        self._program, self._env = find_tmux(settings), settings.env

    def __call__(self, *arguments: object, stdin: str = "") -> str:
        """What one command prints, without the last line end. Each argument arrives as it is."""
        words = (f"{word[:-1]}\\;" if word.endswith(";") else word for word in map(str, arguments))
        command = [self._program, "-u", *words]
        done = subprocess.run(command, input=stdin.encode(), env=self._env, capture_output=True, check=False)
        if done.returncode:
            raise TmuxError(f"tmux: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode(errors="replace").removesuffix("\n")

    def panes(self, window: str) -> list[Pane]:
        """Those that are alive. A pane's id stands for its window."""
        form = "\t".join(f"#{{{field}}}" for field in FIELDS.split())
        listing = self("list-panes", "-t", window, "-f", "#{?pane_dead,0,1}", "-F", form)
        return [_pane(*line.split("\t", 9)) for line in listing.split("\n") if line.startswith("%")]

    def pane(self, name: str) -> Pane | None:
        """None once it is closed."""
        try:
            return next((pane for pane in self.panes(name) if pane.id == name), None)
        except TmuxError:
            return None

    def capture(self, pane: str, lines: int = 0) -> str:
        """The last `lines` lines, or else the screen. A line that wraps is one line."""
        text = self("capture-pane", "-p", "-J", "-t", pane, "-S", -lines)
        return "\n".join([line.rstrip() for line in text.rstrip().split("\n")][-lines:])

    def cursor_line(self, pane: Pane) -> str:
        return self("capture-pane", "-p", "-t", pane.id, "-S", pane.row, "-E", pane.row)

    def type(self, pane: str, text: str, *, bracketed: bool = False) -> None:
        """Through a buffer, so that no word is taken for the name of a key, and no synchronised pane gets it."""
        buffer = f"infer-{uuid4().hex}"
        self("load-buffer", "-b", buffer, "-", stdin=text)
        self("paste-buffer", "-d", *["-p"] * bracketed, "-b", buffer, "-t", pane)

    def press(self, pane: str, *keys: str) -> None:
        self("copy-mode", "-q", "-t", pane)  # which would take the keys for itself
        self("send-keys", "-t", pane, "--", *keys)


def _pane(name: str, tty: str, *fields: str) -> Pane:
    pid, full_screen, piped, width, column, row = map(int, fields[:6])
    return Pane(name, tty, pid, bool(full_screen), bool(piped), width, column, row, *fields[6:])
