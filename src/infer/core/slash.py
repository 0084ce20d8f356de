"""A slash command: something that the user types to a chat, whichever front shows it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from infer.core.messages import Message

Outcome = str | Message | None  # text for the user, a prompt for the model, or nothing


class SlashCommand(NamedTuple):
    names: tuple[str, ...]  # the first, and its synonyms
    usage: str  # what may follow the name
    help: str
    run: Callable[[Any, str], Outcome]  # gets the chat, whose `ctx` is the context, and the text after the name


def first_word(text: str) -> tuple[str, str]:
    """The first word and the rest. Either may be empty."""
    word, rest, *_ = *text.split(maxsplit=1), "", ""
    return word, rest


class Formatted(str):
    """A command's output in Markdown, for the fronts that can draw it."""


class Leave(Exception):
    """The user has asked to end the chat."""
