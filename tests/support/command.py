"""The installed command, run as a user would, with a scratch home and nothing else in its environment."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import pytest

EXECUTABLE = str(Path(sys.executable).with_name("infer"))
SHARED = Path(__file__).parents[3] / "shared"


class Infer:
    def __init__(self, home, workspace, url):
        self.home, self.workspace = home, workspace
        self.env = {"HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}
        self.env |= {"INFER_URL": url, "INFER_MODEL": "scripted", "INFER_API_KEY": "key-for-the-tests"}

    def environment(self, changes):
        """A change to None removes the variable."""
        return {name: value for name, value in (self.env | (changes or {})).items() if value is not None}

    def without_model(self):
        self.env = {name: value for name, value in self.env.items() if not name.startswith("INFER_")}

    def start(self, *args, env=None, cwd=None, **options):
        """A running process with no terminal."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [EXECUTABLE, *map(str, args)]
        place = {"env": self.environment(env), "cwd": cwd or self.workspace, "start_new_session": True}
        return subprocess.Popen(command, **place, **pipes | options)

    def __call__(self, *args, stdin=None, status=0, timeout=60, **options):
        """A finished run, whose exit status must be `status` unless that is None."""
        with self.start(*args, stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE, **options) as process:
            try:
                out, err = process.communicate(stdin.encode() if isinstance(stdin, str) else stdin, timeout)
            finally:
                process.kill()
        done = subprocess.CompletedProcess(args, process.returncode, out.decode(), err.decode())
        assert status in (None, done.returncode), f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
        assert "-v" in args or "--verbose" in args or "Traceback" not in done.stderr, done.stderr
        return done

    def on_terminal(self, *args, env=None, cwd=None):
        """Titles are off unless `env` says otherwise, since their request would race with the test's."""
        usual = {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", "INFER_CONVERSATION_TITLE_GENERATION_ENABLED": "false"}
        env = self.environment(usual | (env or {}))
        cwd = str(cwd or self.workspace)
        return pexpect.spawn(EXECUTABLE, list(map(str, args)), env=env, cwd=cwd, encoding="utf-8", timeout=20)

    def configure(self, settings, file="config.yaml"):
        """Write one of the user's own settings files."""
        return write(self.home / ".infer" / file, settings if isinstance(settings, str) else json.dumps(settings))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text().split("\n") if line]


def wait_until(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value


def need(available, reason):
    """Skip for users, and fail in CI, which installs everything."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
