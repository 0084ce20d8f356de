"""The verbs of a command, in a table by their usage: "list", "get [KEY]", "set ACTION KEY..."."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from infer.core.errors import UsageError

T = TypeVar("T")


def choose_verb(command: str, verbs: Mapping[str, T], words: Sequence[str]) -> tuple[T, Sequence[str]]:
    """The verb that the words begin with, and the words after it. The empty usage is for no words at all."""
    for usage, verb in verbs.items():
        name = name_of(usage)
        if list(words[: len(name)]) == name and (usage or not words):
            parts = len(usage.split())
            if len(words) < parts - usage.count("[") or (len(words) > parts and "..." not in usage):
                raise UsageError(f"Usage: {command} {usage}")
            return verb, words[len(name) :]
    near = [usage for usage in verbs if usage.split()[:1] == list(words[:1])] or verbs
    raise UsageError(f"Usage: {command} {' | '.join(usage or '(no verb)' for usage in near)}")


def name_of(usage: str) -> list[str]:
    """The words that are typed as they stand."""
    return [part for part in usage.split() if part.islower()]
