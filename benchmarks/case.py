"""What is timed."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from benchmarks.scene import Scene

DONE = "Finito"  # one word, since a screen may put codes between two

Step = Callable[[Scene], object]


class Case(NamedTuple):
    feature: str
    given: Step  # fills the scene; cases that have the same one share it
    lines: Mapping[str, str]  # what is typed, by interface; $id stands for the scene's conversation
    shows: str = DONE  # the user must get this, and the clock stops when they do
    heard: str = ""  # the model must get this, in its last request
    script: Callable[[Scene], Sequence[object]] = lambda scene: ()  # the model's replies
    before: Step = lambda scene: None  # runs before each round, off the clock
    resumes: bool = False  # it is typed in the scene's conversation, and not in a new one
    flat: bool = False  # the job is the same at both sizes, and only what surrounds it grows
    housekeeping: bool = False


def everywhere(prompt, *more):
    return {"command": f"'{prompt}'"} | dict.fromkeys(("api", "chat", "channel", *more), prompt)


def running(*lines):
    """A step that runs these commands."""
    return lambda scene: [scene.infer(*line.split()) for line in lines]
