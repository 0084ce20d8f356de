"""A small file system that can really be filled. Only the processes that `run` starts see it."""

import os
import shlex
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from support.command import EXECUTABLE, need, write


class Disk:
    """It holds the home folder and the workspace, which the test reaches as `home` and `workspace`."""

    def __init__(self, infer, holder, door):
        self.infer, self.door = infer, door
        self.home, self.workspace = (Path(f"/proc/{holder}/root{place}") for place in (infer.home, infer.workspace))
        self.filler = self.home.parent / "filler"
        self.home.mkdir()
        self.workspace.mkdir()
        enter = ["nsenter", f"--target={holder}", "--user", "--mount", "--preserve-credentials"]
        script = shlex.join([*enter, "env", f"--chdir={infer.workspace}", EXECUTABLE])
        write(door, f'#!/bin/sh\nexec {script} "$@"\n').chmod(0o755)

    def run(self, *args, **options):
        return self.infer(*args, executable=self.door, **options)

    def fill(self, room=0):
        with open(self.filler, "wb", buffering=0) as file:
            with suppress(OSError):
                while True:
                    file.write(bytes(1 << 16))
            file.truncate(max(os.fstat(file.fileno()).st_size - room, 0))

    def free(self):
        self.filler.unlink(missing_ok=True)


@contextmanager
def small_disk(infer, door):
    need(shutil.which("unshare") and shutil.which("nsenter"), "util-linux is not installed")
    script = 'mount -t tmpfs -o size=4m disk "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, infer.home.parent]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        need(holder.stdout.readline(), "user namespaces are not allowed")
        yield Disk(infer, holder.pid, door)
