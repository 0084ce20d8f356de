"""How long checkpoints take beside `git status`. Usage: python benchmarks/checkpoint.py [FILES ...]"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from infer.host.checkpoints.index import Index
from infer.host.checkpoints.store import Store
from infer.host.settings.schema import SCHEMA

ROUNDS = 15


class Defaults(dict):
    def __init__(self, home, workspace):
        super().__init__({key: setting.default for key, setting in SCHEMA.items()})
        self.home, self.workspace = home, workspace


def milliseconds(work):
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def measure(home, files):
    workspace = home / "work"
    for number in range(files):
        path = workspace / f"package{number // 1000}/module{number // 25}/file{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"value_{line} = {number * line}\n" for line in range(100)))

    def git(*words):
        settings = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
        subprocess.run(["git", *settings, *words], cwd=workspace, check=True, capture_output=True)

    def checkpoint(index):
        with store.transaction():
            index.scan(within_limits=True)

    time.sleep(1)  # git reads a file again while it is as new as the index
    git("init")
    git("add", "-A")
    git("commit", "-m", "Start")
    store = Store(Defaults(home, workspace))
    index = Index(store)
    first = milliseconds(lambda: checkpoint(index))
    works = {
        "git status": lambda: git("status"),
        "checkpoint within a turn": lambda: checkpoint(index),
        "first checkpoint of a turn": lambda: checkpoint(Index(store)),
    }
    times = {name: [] for name in works}
    for number in range(ROUNDS):
        for name, work in works.items():
            path.write_text(f"{name} {number}\n")
            times[name].append(milliseconds(work))
    print(f"{files:,} files; first checkpoint ever: {first:.0f} ms")
    for name, taken in times.items():
        median = statistics.median(taken)
        print(f"  {name:28} {median:7.1f} ms  {median / statistics.median(times['git status']):.2f}x")
    store.close()


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or [500, 50_000]):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), count)
