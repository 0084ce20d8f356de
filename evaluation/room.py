"""Where an agent works. Not every agent has a sandbox, so all of them run in this one."""

import subprocess
import sys
import tempfile
from pathlib import Path

# The paths are the same in every run, so a prompt that names them can be cached.
HOME = Path("/var/tmp/home")
WORK = HOME / "project"
GIT = "[user]\nname = Evaluation\nemail = evaluation@example.com\n[init]\ndefaultBranch = main\n"
PROJECT = Path(__file__).parent.parent


class Room:
    def __init__(self, shared=()):
        """Of the user's own home folder and /tmp, it shows only this Python, this project and what is `shared`."""
        self._folder = tempfile.TemporaryDirectory(prefix="infer-evaluation-")
        self.home = Path(self._folder.name)
        self.work = self.home / WORK.name
        self.work.mkdir()
        self.write(self.home / ".gitconfig", GIT)
        (self.home / "bin").mkdir()
        (self.home / "bin/python").symlink_to("/usr/bin/python3")
        self._mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
        for hidden in (Path.home(), "/tmp", "/run", HOME.parent):
            self._mounts += ["--tmpfs", hidden]
        for shown in (sys.base_prefix, sys.prefix, PROJECT, *shared):
            self._mounts += ["--ro-bind", shown, shown]
        self._mounts += ["--tmpfs", PROJECT / "evaluation/tasks", "--bind", self.home, HOME, "--chdir", WORK]

    def write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run(self, command, seconds, env=None):
        """Only the home folder can be written. At the time limit the status is 124, and no process is left."""
        return subprocess.run(
            ["timeout", str(seconds), "bwrap", *self._mounts, "--unshare-pid", "--die-with-parent", *command],
            env={"HOME": str(HOME), "PATH": f"{HOME}/bin:/usr/bin:/bin", "LANG": "C.UTF-8"} | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        )

    def bash(self, script, seconds):
        return self.run(["bash", "-euo", "pipefail", "-c", script], seconds)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._folder.cleanup()
