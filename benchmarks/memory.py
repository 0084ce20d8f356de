"""Searching and storing among 10,000 facts, each in a file of its own. Run: python benchmarks/memory.py"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from infer.core.context import User
from infer.host.settings.load import load
from infer.kits.memory.display import hits
from infer.kits.memory.store import Memory

FACTS, ROUNDS = 10_000, 15


def report(name: str, work: Callable[[int], object], rounds: int = ROUNDS) -> None:
    times = []
    for number in range(rounds):
        start = time.perf_counter()
        work(number)
        times.append(time.perf_counter() - start)
    print(f"{name:<36}{median(times) * 1000:8.1f} ms")


def measure(memory: Memory) -> None:
    def store(number: int) -> None:
        memory.store(
            f"person-{number}", kind="contact", facts=[f"Žofie {number} lives in town {number % 97} by a lake"]
        )

    def search(query: str) -> str:
        return hits(memory.search(query), query)

    def edit_and_search(number: int) -> None:
        with (memory.folder / "person-7.md").open("a") as file:
            file.write(f"- Keeps {number} bees\n")
        assert "bees" in search("bees")

    report("store, into an empty memory", store)
    for number in range(FACTS):
        store(number)
    report("store, among 10,000", lambda number: store(FACTS + number))
    report("first search, with no cache", lambda _: search("zofie"), rounds=1)
    report("search, a rare word", lambda _: search("4242"))
    report("search, three words in every fact", lambda _: search("zofie lives lake"))
    report("search, after an edit by hand", edit_and_search)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        measure(Memory(load(Path(home), {"HOME": home}, {}), User("", "", {})))
