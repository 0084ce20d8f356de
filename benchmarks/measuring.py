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


def bare_python(clock):
    start = partial(subprocess.run, [sys.executable, "-c", "pass"], env={"LANG": "C.UTF-8"}, check=True)
    return median(milliseconds(start, clock) for _ in range(21))


def rows_of(cases, rounds, clock):
    for given in dict.fromkeys(case.given for case in cases):
        together = [case for case in cases if case.given == given]
        rows = [row for interface in INTERFACES for row in _rows(together, interface, rounds, clock)]
        yield from sorted(rows, key=lambda row: together.index(row.case))


def _rows(cases, interface, rounds, clock):
    if not (cases := [case for case in cases if interface in case.lines]):
        return
    try:
        usual, tenfold = (_times(cases, interface, scale, rounds, clock) for scale in SCALES)
    except pytest.skip.Exception as missing:
        usual = tenfold = [f"not run: {missing}"] * len(cases)
    for case, *times in zip(cases, usual, tenfold, strict=True):
        failure = next((each for each in times if isinstance(each, str)), "")
        yield Row(case, interface, failure=failure) if failure else Row(case, interface, *times)


def _times(cases, interface, scale, rounds, clock):
    """For each case its median, or why it has none. A round before those that count fills the caches."""
    times = []
    with Scene(scale) as scene:
        scene.move_in()
        cases[0].given(scene)
        way = INTERFACES[interface](scene)
        for case in cases:
            try:
                _, *counted = (_round(case, case.lines[interface], way, scene, clock) for _ in range(rounds + 1))
                times.append(median(counted))
            except (AssertionError, InferError, pexpect.ExceptionPexpect) as error:
                times.append(f"failed at {scale}x: {' '.join(str(error).split())[:600]}")
    return times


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
