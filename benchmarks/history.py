"""Listing and searching 10,000 conversations of 20 KB, against an empty store: python benchmarks/history.py"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

CONVERSATIONS, TURNS, ROUNDS = 10_000, 8, 9
INFER = Path(sys.executable).with_name("infer")
CASES = ["list", "list --here", "search zeppelin", "search žluťoučký", "search function", "search function zeppelin"]


def fill(folder: Path) -> None:
    words, chance = Path(json.__file__).read_text().split() + ["function"] * 20, random.Random(0)
    texts = [" ".join(chance.choices(words, k=100)) for _ in range(500)]
    folder.mkdir(parents=True)
    for serial in range(CONVERSATIONS):
        entries = [
            {"role": role, "content": chance.choice(texts), "time": 1.7e9 + serial, **extra}
            for _ in range(TURNS)
            for role, extra in (("user", {"workspace": "/project"}), ("tool", {}), ("assistant", {"model": "m"}))
        ]
        if serial % 1000 == 0:
            entries.append({"role": "user", "content": "Zeppelin ŽLUŤOUČKÝ"})
        lines = (json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)
        (folder / f"{uuid.uuid4()}.jsonl").write_text("".join(lines))


def milliseconds(home: Path, words: str) -> float:
    start, env = time.perf_counter(), {"HOME": str(home), "PATH": "/usr/bin:/bin"}
    subprocess.run([INFER, "conversations", *words.split()], env=env, cwd=home, check=True, capture_output=True)
    return (time.perf_counter() - start) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as full:
        fill(Path(full, ".infer/conversations"))
        runs = {"list, empty store": (Path(empty), "list")} | {case: (Path(full), case) for case in CASES}
        rounds = [[milliseconds(*run) for run in runs.values()] for _ in range(ROUNDS)]
    for name, times in zip(runs, zip(*rounds, strict=True), strict=True):
        print(f"{name:28} median {statistics.median(times):5.0f} ms   best {min(times):5.0f} ms")


if __name__ == "__main__":
    main()
