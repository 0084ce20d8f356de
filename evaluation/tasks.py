"""A task is a small folder, a request, and a program that judges the folder afterwards."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

SETS = ("tuning", "held-out")
CHECK_SECONDS = 60


class Task(NamedTuple):
    name: str
    set: str
    kind: str
    prompt: str
    check: str
    solution: str
    setup: str = ""
    files: Mapping[str, str] = {}

    def lay_out(self, room):
        for name, text in self.files.items():
            room.write(room.work / name, text)
        room.bash(self.setup, CHECK_SECONDS).check_returncode()

    def is_solved(self, room):
        return room.bash(self.check, CHECK_SECONDS).returncode == 0


def tasks_of(sets=SETS):
    return [
        Task(name, each, **fields)
        for each in sets
        for name, fields in tomllib.loads((Path(__file__).parent / f"tasks/{each}.toml").read_text()).items()
    ]
