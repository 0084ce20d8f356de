"""Checkpoints beside `git status`, after a change to one file. The arguments are numbers of files."""

import time
from functools import partial

from benchmarks.scene import Scene
from benchmarks.stores import git, repository
from benchmarks.timing import medians, milliseconds
from infer.host.checkpoints.index import Index
from infer.host.checkpoints.store import CheckpointStore

ROUNDS = 15


def measure(scene, files):
    def checkpoint(index):
        with store.transaction():
            index.scan(within_limits=True)

    def after_a_change(work):
        (scene.workspace / "package0/part0/module0.py").write_text(f"{time.time()}\n")
        return milliseconds(work)

    repository(scene, files)
    time.sleep(1)  # git reads a file again while it is as new as the index
    git(scene, "add", "-A")
    git(scene, "commit", "-m", "Start")
    scene.callback((store := CheckpointStore(scene.settings())).close)
    index = Index(store)
    yield f"{files:,} files; first checkpoint ever: {milliseconds(lambda: checkpoint(index)):.0f} ms"
    works = {
        "git status": lambda: git(scene, "status"),
        "checkpoint within a turn": lambda: checkpoint(index),
        "first checkpoint of a turn": lambda: checkpoint(Index(store)),
    }
    times = medians({name: partial(after_a_change, work) for name, work in works.items()}, ROUNDS)
    yield from (f"  {name:28} {taken:7.1f} ms  {taken / times['git status']:.2f}x" for name, taken in times.items())


def compare(*sizes):
    for files in map(int, sizes or (500, 50_000)):
        with Scene() as scene:
            yield from measure(scene, files)
