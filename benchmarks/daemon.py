"""The daemon, with a fake Telegram and a model that answers at once. Linux only. Parts: speed, crowd, chaos.

The targets: a message reaches the model in 150 ms, idle CPU is under 2%, 200 conversations at once fit in 300 MiB,
and of 1,000 messages in 50 chats none is lost while a daemon is killed again and again, with takeover in 15 s.
"""

import os
import re
import statistics
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.chaos import Chaos, result_in, tag_of
from support.command import Infer, wait_until
from support.daemon import RunningDaemon
from support.model import ScriptedModel, bash
from support.servers import running_postgres
from support.telegram import FakeTelegram

MESSAGES = 30
IDLE_SECONDS = 20
CROWD = range(3000, 3200)


class Bench(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        root = Path(self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.model = ScriptedModel().start()
        self.callback(self.model.stop)
        self.telegram = self.enter_context(FakeTelegram())
        self.infer = Infer(root / "home", root / "work", self.model.url)
        self.infer.workspace.mkdir()

    def start(self) -> RunningDaemon:
        daemon = RunningDaemon(self.infer)
        self.callback(daemon.kill)
        daemon.wait_for("Ready")
        return daemon


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def mebibytes(pid: int, file: str, field: str) -> float:
    return int(re.findall(rf"^{field}:\s+(\d+)", Path(f"/proc/{pid}/{file}").read_text(), re.MULTILINE)[0]) / 1024


def descendants(pid: int) -> list[int]:
    children = [int(each) for file in Path(f"/proc/{pid}/task").glob("*/children") for each in file.read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def speed(bench: Bench) -> None:
    bench.infer.configure(bench.telegram.settings(), "channels.yaml")
    bench.model.play(then=lambda request: f"answer {tag_of(request)}.")
    pid, delays = bench.start().process.pid, []
    for tag in (f"tag-{n}" for n in range(MESSAGES + 1)):
        said = time.monotonic()
        bench.telegram.say(tag)
        bench.telegram.wait_for(f"answer {tag}.")
        delays.append(1000 * (next(each.at for each in bench.model.requests if tag_of(each) == tag) - said))
        time.sleep(0.3)
    first, *later = delays
    print(f"to the model: {statistics.median(later):.0f} ms (median), {max(later):.0f} at worst, {first:.0f} the first")
    before = cpu_seconds(pid)
    time.sleep(IDLE_SECONDS)
    print(
        f"idle: {(cpu_seconds(pid) - before) / IDLE_SECONDS:.1%} of a core, {mebibytes(pid, 'status', 'VmRSS'):.0f} MiB"
    )


def crowd(bench: Bench) -> None:
    """The model holds every conversation until all are there: first with no tool used, then after a command each."""
    bench.infer.configure(bench.telegram.settings(allowed_users=list(CROWD)), "channels.yaml")
    held, measured = [], {"tag-talk": threading.Event(), "tag-command": threading.Event()}

    def think(request):
        if (tag := tag_of(request)) == "tag-command" and result_in(request) is None:
            return bash("ls")
        if tag:
            held.append(tag)
            measured[tag].wait()
        return f"answer {tag}"

    bench.model.play(then=think)
    pid = bench.start().process.pid
    for tag, release in measured.items():
        for chat in CROWD:
            bench.telegram.say(tag, chat)
        wait_until(lambda tag=tag: held.count(tag) >= len(CROWD), 120)
        others = [mebibytes(each, "smaps_rollup", "Pss") for each in descendants(pid)]
        print(
            f"{len(CROWD)} at once, {tag.removeprefix('tag-')}: the daemon peaks at "
            f"{mebibytes(pid, 'status', 'VmHWM'):.0f} MiB; {len(others)} sandbox processes add {sum(others):.0f} MiB"
        )
        release.set()
        for chat in CROWD:
            bench.telegram.wait_for(f"answer {tag}", chat, 60)


def chaos(bench: Bench) -> None:
    postgres, began = bench.enter_context(running_postgres()) + "/postgres", time.monotonic()
    trial = Chaos(bench.infer, bench.model, bench.telegram, postgres, bench.start, chats=50, each=20)
    trial.run()
    trial.check()
    cut_off = sum("interrupted" in result for result in trial.reported.values())
    print(f"all answered in order in {time.monotonic() - began:.0f} s, with {trial.kills} kills")
    print(f"takeover in {trial.takeover_seconds:.1f} s; {trial.repeated_answers()} answers arrived twice")
    print(f"{len(trial.runs())} commands ran, none twice; {cut_off} were reported as cut off")


if __name__ == "__main__":
    for part in (speed, crowd, chaos):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with Bench() as bench:
                part(bench)
