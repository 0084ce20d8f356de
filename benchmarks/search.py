"""The `grep` tool against ripgrep alone, in a repository of 50,000 files. Run: python benchmarks/search.py"""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from infer.app.profiles import CODING
from infer.app.without_model import open_without_model
from infer.core.loop import run_call
from infer.core.messages import Call
from infer.fronts.lines import Lines
from infer.host.settings.load import load
from infer.kits.search.ripgrep import executable

FILES, ROUNDS = 50_000, 7
PATTERNS = {"no file": "absent", "50 files": r"RARE_\d+", "5,000 files": "COMMON", "every file": "import"}


def build(folder: Path) -> None:
    body = "import os\n" + "".join(f"def step_{n}(value):\n    return value + {n}\n" for n in range(30))
    for number in range(FILES):
        file = folder / f"package{number // 1000}/part{number // 50}/module{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(body + "COMMON = 1\n" * (number % 10 == 0) + f"RARE_{number} = 1\n" * (number % 1000 == 0))
    subprocess.run(["git", "init", "-q", folder], check=True)


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
        build(Path(folder))
        env = {"HOME": home, "PATH": "/usr/bin:/bin"}
        with open_without_model(load(Path(folder), env, {}), CODING, Lines()) as agent:
            for label, pattern in PATTERNS.items():
                command = [executable(), "--line-number", pattern, "."]
                alone = partial(subprocess.run, command, cwd=folder, env=env, capture_output=True)
                ours = partial(run_call, agent.ctx, Call("1", "grep", json.dumps({"pattern": pattern})))
                if (result := ours()).error:
                    raise SystemExit(result.text)
                rounds = [(milliseconds(alone), milliseconds(ours)) for _ in range(ROUNDS)]
                base, tool = map(median, zip(*rounds, strict=True))
                print(f"matches in {label:12} ripgrep {base:5.0f} ms   grep {tool:5.0f} ms   {tool / base:.2f}x")


if __name__ == "__main__":
    main()
