"""Real daemon processes. The `daemons` fixture is a function that starts one, and kills them all after the test."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from support.command import EXECUTABLE, wait_until

WITH_ROWS = """
from infer.cli.main import main
from infer.fronts.daemon import work
work.HANDLERS.update({handlers!r})
work.SOURCES.extend({sources!r})
main()
"""


class RunningDaemon:
    """`handlers` and `sources` are further rows for work.py, and may name modules of `support`.

    After a kill, the next daemon takes over in 8 s, or in INFER_DAEMON_TAKEOVER_SECONDS.
    """

    def __init__(self, infer, *args, env=None, handlers=None, sources=()):
        command, env = [EXECUTABLE], infer.environment(env)
        if handlers or sources:
            command = [sys.executable, "-c", WITH_ROWS.format(handlers=handlers or {}, sources=list(sources))]
            env["PYTHONPATH"] = str(Path(__file__).parents[1])
        streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        place = {"env": env, "cwd": infer.workspace, "start_new_session": True}
        self.process = subprocess.Popen([*command, "daemon", *args], **streams, **place)
        self.lines = []
        self._reader = threading.Thread(target=lambda: self.lines.extend(self.process.stderr), daemon=True)
        self._reader.start()

    @property
    def stderr(self):
        return "".join(self.lines)

    def logged(self, words=""):
        """The records so far whose message has these words."""
        records = (json.loads(line) for line in self.lines[:] if line.startswith("{"))
        return [record for record in records if words in record["message"]]

    def wait_for(self, words, count=1, seconds=60):
        wait_until(lambda: len(self.logged(words)) >= count or not self._reader.is_alive(), seconds)
        assert len(self.logged(words)) >= count, self.stderr
        return self.logged(words)[count - 1]

    def wait(self):
        """Its exit status."""
        self.process.wait(60)
        self._reader.join(5)
        return self.process.returncode

    def stop(self):
        self.process.terminate()
        return self.wait()

    def kill(self):
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.wait()


@pytest.fixture
def daemons(infer):
    started = []

    def start(*args, ready=True, **options):
        started.append(daemon := RunningDaemon(infer, *args, **options))
        if ready:
            daemon.wait_for("Ready")
        return daemon

    yield start
    for daemon in started:
        daemon.kill()
        print(daemon.stderr, file=sys.stderr)  # pytest shows it if the test failed
