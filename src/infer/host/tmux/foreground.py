"""What runs in a pane, and what its terminal says about it."""

import os
import subprocess
import termios
from typing import NamedTuple

from infer.host.tmux.client import Pane

LINE_EDITING_SHELLS = ("bash", "zsh", "fish")
SHELLS = (*LINE_EDITING_SHELLS, "sh", "dash", "ash", "ksh", "mksh", "tcsh", "csh", "nu")
GATEWAYS = ("ssh", "mosh-client", "docker", "podman", "kubectl", "sudo", "su")  # to a shell that cannot be seen


class Foreground(NamedTuple):
    shell: str  # the pane's own; empty if it has none
    pid: int
    commands: list[str]  # with their arguments: the job's leader, then the rest of it
    reads_lines: bool  # unlike a line editor, which takes each key
    echoes: bool

    @property
    def command(self) -> str:
        return self.commands[0] if self.commands else ""

    @property
    def program(self) -> str:
        return program_of(self.command)

    @property
    def is_idle_shell(self) -> bool:
        """A shell that runs a script, a loop or `read` is not."""
        if self.program in LINE_EDITING_SHELLS:
            return not self.reads_lines and not self._runs_script
        return self.program in SHELLS and len(self.commands) == 1 and not self._runs_script

    @property
    def wants_password(self) -> bool:
        return self.reads_lines and not self.echoes

    @property
    def _runs_script(self) -> bool:
        first, *_ = self.command.split()[1:] or ["-"]
        return first == "-c" or not first.startswith("-")


def foreground(pane: Pane) -> Foreground:
    listing = ["ps", "-ww", "-o", "pid=,pgid=,tpgid=,args=", "-t", pane.tty.removeprefix("/dev/")]
    env = {"PATH": f"{os.defpath}:/run/current-system/sw/bin", "LC_ALL": "C.UTF-8"}  # never a project's own ps
    lines = (
        subprocess.run(listing, capture_output=True, check=False, env=env).stdout.decode(errors="replace").split("\n")
    )
    rows = [row for line in lines if len(row := line.split(None, 3)) == 4]
    own = next((program_of(command) for pid, _, _, command in rows if int(pid) == pane.pid), "")
    job = sorted((pid != group, int(pid), command) for pid, group, in_front, command in rows if group == in_front)
    modes = _local_modes(pane.tty)
    return Foreground(
        shell=own if own in SHELLS else "",
        pid=job[0][1] if job else 0,
        commands=[command for _, _, command in job],
        reads_lines=bool(modes & termios.ICANON),
        echoes=bool(modes & termios.ECHO),
    )


def program_of(command: str) -> str:
    """A login shell's name begins with a dash."""
    return os.path.basename(command.partition(" ")[0]).lstrip("-")


def _local_modes(tty: str) -> int:
    try:
        with open(os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK), "rb", buffering=0) as terminal:
            return int(termios.tcgetattr(terminal)[3])
    except (OSError, termios.error):  # the pane has just closed
        return termios.ICANON | termios.ECHO
