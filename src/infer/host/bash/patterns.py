"""Patterns such as `gh *`, matched against one simple command word by word."""

from fnmatch import fnmatchcase

from infer.core.errors import UsageError
from infer.host.bash.parts import Command


def matches(pattern: str, command: Command) -> bool:
    """A `*` at the end stands for any further words, or none. Only that can match a word that is not known."""
    import shlex

    try:
        wanted = shlex.split(pattern)
    except ValueError:
        raise UsageError(f"The command pattern {pattern!r} has an open quote. Write it like 'gh *'.") from None
    words = command.words
    if pattern.rstrip().endswith("*"):
        wanted = wanted[:-1] if wanted[-1] == "*" else wanted
        words = words[: len(wanted)]
    if not command.program or len(words) != len(wanted):
        return False
    return all(word.known and fnmatchcase(word.text, glob) for word, glob in zip(words, wanted, strict=True))
