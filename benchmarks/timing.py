"""Clocks. All times are in milliseconds."""

import os
import resource
import time
from pathlib import Path
from statistics import median


def milliseconds(work, clock=time.perf_counter):
    start = clock()
    work()
    return (clock() - start) * 1000


def medians(measures, rounds):
    """Of functions that each return a figure, by name. They take turns, so that a busy machine slows all alike."""
    laps = [{name: measure() for name, measure in measures.items()} for _ in range(rounds)]
    return {name: median(lap[name] for lap in laps) for name in measures}


def children_time():
    """A clock of the processor time that finished commands took."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def processor_share(pid, wait):
    """The part of one core that a process uses while `wait` runs. Linux only."""

    def used():
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK") * 1000

    before, passed = used(), milliseconds(wait)
    return (used() - before) / passed
