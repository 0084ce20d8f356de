"""Runs a program where there is no network, only a loopback of its own with the scripted model on it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from support.model import LAST_WORD, ScriptedModel

PORT = 4000  # the manual's example of an endpoint


def run_offline(infer, command, answers=None):
    """`answers` has the model's reply to a request that holds certain words."""
    env = infer.environment({"PATH": f"{Path(sys.executable).parent}:{infer.env['PATH']}"})
    isolation = [shutil.which("bwrap"), "--unshare-net", "--dev-bind", "/", "/", "--die-with-parent"]
    inner = [sys.executable, "-m", __name__, json.dumps(answers or {}), infer.workspace, *command]
    return subprocess.run(
        [*isolation, *inner], env=env, cwd=Path(__file__).parents[1], input="", capture_output=True, text=True
    )


def _beside_the_model(answers, workspace, *command):
    replies = json.loads(answers).items()
    model = ScriptedModel(PORT).start()
    model.play(then=lambda seen: next((reply for words, reply in replies if words.encode() in seen.raw), LAST_WORD))
    return subprocess.call(command, cwd=workspace, env=os.environ | {"INFER_URL": model.url})


if __name__ == "__main__":
    sys.exit(_beside_the_model(*sys.argv[1:]))
