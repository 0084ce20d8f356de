"""From cases to rows of figures."""

import json
import subprocess
import sys
from functools import partial
from itertools import takewhile
from statistics import median
from string import Template
from typing import NamedTuple

import pexpect
import pytest

from benchmarks.case import DONE, Case
from benchmarks.interfaces import INTERFACES
from benchmarks.scene import Scene
from benchmarks.timing import milliseconds
from infer import InferError

SCALES = (1, 10)


class Row(NamedTuple):
    case: Case
    interface: str
    usual: float = 0
    tenfold: float = 0
    failure: str = ""
    skipped: str = ""  # what this machine lacks


def bare_python(clock):
    start = partial(subprocess.run, [sys.executable, "-c", "pass"], env={"LANG": "C.UTF-8"}, check=True)
    return median(milliseconds(start, clock) for _ in range(21))


def rows_of(cases, rounds, clock):
    for given in dict.fromkeys(case.given for case in cases):
        together = [case for case in cases if case.given == given]
        rows = [Row(case, interface) for case in together for interface in INTERFACES if interface in case.lines]
        try:
            usual, tenfold = (_times(rows, scale, rounds, clock) for scale in SCALES)
        except pytest.skip.Exception as missing:
            yield from (row._replace(skipped=str(missing)) for row in rows)
            continue
        for row, *times in zip(rows, usual, tenfold, strict=True):
            failure = next((each for each in times if isinstance(each, str)), "")
            yield row._replace(failure=failure) if failure else Row(row.case, row.interface, *times)


def _times(rows, scale, rounds, clock):
    """For each row its median, or why it has none. The rows share a scene, in which one interface is open at a time."""
    times = {}
    with Scene(scale) as scene:
        scene.move_in()
        rows[0].case.given(scene)
        for name, interface in INTERFACES.items():
            if own := {number: row for number, row in enumerate(rows) if row.interface == name}:
                with interface(scene) as way:
                    way.open()
                    times |= {number: _time(row, way, scene, rounds, clock) for number, row in own.items()}
    return [times[number] for number in sorted(times)]


def _time(row, way, scene, rounds, clock):
    """A round before those that count fills the caches."""
    try:
        _, *counted = (_round(row.case, row.case.lines[row.interface], way, scene, clock) for _ in range(rounds + 1))
    except (AssertionError, InferError, pexpect.ExceptionPexpect, subprocess.TimeoutExpired) as error:
        return f"failed at {scene.scale}x: {' '.join(str(error).split())[:600]}"
    return median(counted)


def _round(case, line, way, scene, clock):
    case.before(scene)
    way.begin(scene.conversation if case.resumes else "")
    scene.model.play(*case.script(scene), then=scene.answer or DONE)
    line = Template(line).substitute(id=scene.conversation)
    start = clock()
    got = way.enter(line, case.shows)
    taken = (clock() - start) * 1000
    assert case.shows in got, f"no {case.shows!r} in {got[-200:]!r}"
    if case.heard:
        assert scene.model.requests, "the model was not asked"
        messages = reversed(scene.model.requests[-1].messages)
        news = json.dumps(list(takewhile(lambda message: message["role"] != "assistant", messages)))
        assert case.heard in news, f"the model got no {case.heard!r} in {news[:200]}"
    return taken
