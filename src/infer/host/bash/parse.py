"""A command line to its simple commands."""

from infer.host.bash.parts import KEYWORDS, Command, Unclear, Word
from infer.host.bash.read_only import PLAIN


def parse(line: str) -> list[Command]:
    """Every simple command that bash could run for this line, wherever it is nested, or Unclear.

    A program that runs its arguments (`env`, `xargs`, `sh -c`) is one command.
    """
    if PLAIN.issuperset(line):
        words = line.split()
        if not words:
            return []
        if "=" not in words[0] and words[0] not in KEYWORDS:
            return [Command(tuple(map(Word, words)))]
    if not line.replace("\n", "").replace("\t", "").isprintable():
        raise Unclear("a character that cannot be seen")
    from infer.host.bash.syntax import commands_in

    try:
        return commands_in(line)
    except RecursionError:
        raise Unclear("too deeply nested") from None
