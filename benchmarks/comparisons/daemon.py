"""The daemon, with a fake Telegram and a model that answers at once. Linux only. Arguments: speed, crowd, chaos.

The targets: a message reaches the model in 150 ms, idle CPU is under 2%, 200 conversations at once fit in 300 MiB,
and of 1,000 messages in 50 chats none is lost while a daemon is killed again and again, with takeover in 15 s.
"""

import re
import statistics
import threading
import time
from pathlib import Path

from benchmarks.scene import Scene
from benchmarks.timing import processor_share
from support.chaos import Chaos, result_in, tag_of
from support.command import wait_until
from support.model import bash
from support.servers import running_postgres
from support.telegram import FakeTelegram

MESSAGES = 30
IDLE_SECONDS = 20
CROWD = range(3000, 3200)


def mebibytes(pid, file, field):
    return int(re.findall(rf"^{field}:\s+(\d+)", Path(f"/proc/{pid}/{file}").read_text(), re.MULTILINE)[0]) / 1024


def descendants(pid):
    children = [int(each) for file in Path(f"/proc/{pid}/task").glob("*/children") for each in file.read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def speed(scene, telegram):
    scene.infer.configure(telegram.settings(), "channels.yaml")
    scene.model.play(then=lambda request: f"answer {tag_of(request)}.")
    pid, delays = scene.start_daemon().process.pid, []
    for tag in (f"tag-{n}" for n in range(MESSAGES + 1)):
        said = time.monotonic()
        telegram.say(tag)
        telegram.wait_for(f"answer {tag}.")
        delays.append(1000 * (next(each.at for each in scene.model.requests if tag_of(each) == tag) - said))
        time.sleep(0.3)
    first, *later = delays
    yield (
        f"to the model: {statistics.median(later):.0f} ms (median), {max(later):.0f} at worst, {first:.0f} the first"
    )
    share = processor_share(pid, lambda: time.sleep(IDLE_SECONDS))
    yield f"idle: {share:.1%} of a core, {mebibytes(pid, 'status', 'VmRSS'):.0f} MiB"


def crowd(scene, telegram):
    """The model holds every conversation until all are there: first with no tool used, then after a command each."""
    scene.infer.configure(telegram.settings(allowed_users=list(CROWD)), "channels.yaml")
    held, measured = [], {"tag-talk": threading.Event(), "tag-command": threading.Event()}

    def think(request):
        if (tag := tag_of(request)) == "tag-command" and result_in(request) is None:
            return bash("ls")
        if tag:
            held.append(tag)
            measured[tag].wait()
        return f"answer {tag}"

    scene.model.play(then=think)
    pid = scene.start_daemon().process.pid
    for tag, release in measured.items():
        for chat in CROWD:
            telegram.say(tag, chat)
        wait_until(lambda tag=tag: held.count(tag) >= len(CROWD), 120)
        others = [mebibytes(each, "smaps_rollup", "Pss") for each in descendants(pid)]
        yield (
            f"{len(CROWD)} at once, {tag.removeprefix('tag-')}: the daemon peaks at "
            f"{mebibytes(pid, 'status', 'VmHWM'):.0f} MiB; {len(others)} sandbox processes add {sum(others):.0f} MiB"
        )
        release.set()
        for chat in CROWD:
            telegram.wait_for(f"answer {tag}", chat, 60)


def chaos(scene, telegram):
    postgres, began = scene.enter_context(running_postgres()) + "/postgres", time.monotonic()
    trial = Chaos(scene.infer, scene.model, telegram, postgres, scene.start_daemon, chats=50, each=20)
    trial.run()
    trial.check()
    cut_off = sum("interrupted" in result for result in trial.reported.values())
    yield (f"all answered in order in {time.monotonic() - began:.0f} s, with {trial.kills} kills")
    yield (f"takeover in {trial.takeover_seconds:.1f} s; {trial.repeated_answers()} answers arrived twice")
    yield (f"{len(trial.runs())} commands ran, none twice; {cut_off} were reported as cut off")


def compare(*names):
    parts = {"speed": speed, "crowd": crowd, "chaos": chaos}
    for name in names or parts:
        with Scene() as scene, FakeTelegram() as telegram:
            yield from parts[name](scene, telegram)
