"""The `grep` tool beside ripgrep alone. The argument is the number of files."""

import json
import subprocess
from functools import partial

from benchmarks.scene import Scene
from benchmarks.stores import repository
from benchmarks.timing import medians, milliseconds
from infer.app.profiles import CODING
from infer.app.without_model import open_without_model
from infer.core.loop import run_call
from infer.core.messages import Call
from infer.fronts.lines import Lines
from infer.host.files.ripgrep import ripgrep

ROUNDS = 7
PATTERNS = {"no file": "absent", "1 in 1,000": r"RARE = \d+", "1 in 10": "COMMON", "every file": "import"}


def compare(files="50000"):
    with Scene() as scene:
        repository(scene, int(files))
        agent = scene.enter_context(open_without_model(scene.settings(), CODING, Lines()))
        for label, pattern in PATTERNS.items():
            command = [ripgrep(), "--line-number", pattern, "."]
            alone = partial(subprocess.run, command, cwd=scene.workspace, env=scene.infer.env, capture_output=True)
            ours = partial(run_call, agent.ctx, Call("1", "grep", json.dumps({"pattern": pattern})))
            assert not (result := ours()).error, result.text
            base, tool = medians({work: partial(milliseconds, work) for work in (alone, ours)}, ROUNDS).values()
            yield f"matches in {label:12} ripgrep {base:5.0f} ms   grep {tool:5.0f} ms   {tool / base:.2f}x"
