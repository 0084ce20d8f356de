"""What a verdict is made from, and what it says. Judging asks nobody and changes nothing."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from infer.core.context import Settings
from infer.rules.permission.remembered import Grant

RUN, TOOL, WRITES = "run", "tool", "writes"  # what an "always" can cover, besides the steps out of the sandbox


class Policy(NamedTuple):
    settings: Settings
    mode: str
    grants: Sequence[Grant] = ()
    writes_granted: bool = False
    outside: Sequence[str] = ()  # the sources of the outside text in the context

    def granted(self, *steps: str) -> list[str]:
        return [grant.prefix for grant in self.grants if grant.step in steps]


class Always(NamedTuple):
    step: str
    prefixes: Sequence[str] = ()

    def __str__(self) -> str:
        if self.step == WRITES:
            return "file changes in this conversation"
        return ", ".join(f"`{prefix}`" for prefix in self.prefixes) + " in this project"


class Verdict(NamedTuple):
    answer: Literal["allowed", "ask", "denied"]
    reason: str  # completes a sentence whose subject is the command or tool
    question: str = ""
    remedy: str = ""  # how to allow it ahead of time
    always: Always | None = None
