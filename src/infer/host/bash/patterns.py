"""Patterns such as `gh *`, and inference-gateway's regular expressions, matched against one simple command."""

import os
import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import chain, pairwise

from infer.core.errors import UsageError
from infer.host.bash.parts import Command, Word
from infer.host.bash.read_only import has_option


def matches(pattern: str, command: Command) -> bool:
    """Whether it surely does. A final `*` stands for any further words or none; only that matches an unknown word."""
    if not command.program:
        return False
    if expression := _expression(pattern):
        texts = (shlex.quote(text) if known else f"{text} \0" for text, known in command.words)
        return bool(expression.fullmatch(" ".join(texts)))
    wanted = _words(pattern)
    words = command.words[: len(wanted)] if pattern.rstrip().endswith("*") else command.words
    if len(words) != len(wanted):
        return False
    return all(word.known and fnmatchcase(word.text, glob) for word, glob in zip(words, wanted, strict=True))


def may_match(pattern: str, command: Command) -> bool:
    """Whether it could: with options in any place and order, with further words, or by a word that is not known."""
    if expression := _expression(pattern):
        return _may_fit(expression, command)
    program, *wanted = _words(pattern) or [pattern]
    arguments = command.words[1:]
    return (
        fnmatchcase(command.program, os.path.basename(program))
        and all(_may_have(option, arguments) for option in wanted if option.startswith("-"))
        and _may_begin_with([glob for glob in wanted if not glob.startswith("-")], arguments)
    )


def _expression(pattern: str) -> re.Pattern[str] | None:
    if not (set(pattern) & set("^$()|\\") or (re.search(r"[.\]][*+]", pattern) and " *" not in pattern)):
        return None
    try:
        return re.compile(pattern, re.DOTALL)
    except re.error as error:
        raise UsageError(f"The command pattern {pattern!r} is no regular expression ({error}). Correct it.") from None


def _may_fit(expression: re.Pattern[str], command: Command) -> bool:
    """The options before a subcommand are skipped, and an unknown word is tried as each word of the expression."""
    arguments = command.words[1:]
    guesses = re.findall(r"[\w-]+", expression.pattern) if not all(word.known for word in arguments) else []
    tails = [arguments[at:] for at in range(_leading_options(arguments) + 1)]
    return any(
        expression.fullmatch(" ".join([command.program, *(text if known else guess or text for text, known in tail)]))
        for tail in tails
        for guess in ["", *guesses]
    )


def _words(pattern: str) -> list[str]:
    try:
        words = shlex.split(pattern)
    except ValueError:
        raise UsageError(f"The command pattern {pattern!r} has an open quote. Write it like 'gh *'.") from None
    return words[:-1] if words[-1:] == ["*"] and pattern.rstrip().endswith("*") else words


def _may_have(option: str, arguments: Sequence[Word]) -> bool:
    if any(word.may_hide_option or fnmatchcase(word.text.partition("=")[0], option) for word in arguments):
        return True
    texts = [word.text for word in arguments]
    is_short = option[1:].isalnum() and len(option) <= 4
    return option in texts or (is_short and all(has_option(texts, f"-{letter}") for letter in option[1:]))


def _may_begin_with(operands: Sequence[str], arguments: Sequence[Word]) -> bool:
    if not operands:
        return True
    for at, word in enumerate(arguments[: _leading_options(arguments) + 1]):
        if word.may_hide_option or (not word.known and ("{" in word.text or fnmatchcase(operands[0], word.text))):
            return True
        if fnmatchcase(word.text, operands[0]) and _may_begin_with(operands[1:], arguments[at + 1 :]):
            return True
    return False


def _leading_options(words: Sequence[Word]) -> int:
    """How many at the start could each be an option, or the value of the one before it."""
    dashes = (word.text.startswith("-") for word in words)
    return next((at for at, pair in enumerate(pairwise(chain([False], dashes))) if not any(pair)), len(words))
