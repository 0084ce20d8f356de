"""Commands that change nothing. A plain line is judged here with no further import, since every step asks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from infer.host.bash.parts import Command

PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _-./:,@%+=")
WITH_ANY_ARGUMENTS = """basename cat cd cmp column comm cut df diff dirname du echo egrep false fgrep grep head id jq ls
    md5sum nl nproc od paste pwd readlink realpath rev seq sha1sum sha256sum sleep stat tac tail tr true type uname wc
    which whoami""".split()  # noqa: SIM905
# The short options and the long ones with which each would write or run something.
WITHOUT_OPTIONS = {
    "file": ("C", ("--compile",)),
    "printf": ("v", ()),
    "rg": ("z", ("--pre", "--hostname-bin", "--search-zip")),
    "sort": ("oT", ("--output", "--compress-program", "--temporary-directory")),
    "tree": ("oR", ()),
}
FIND_ACTIONS = ("-delete", "-exec", "-fls", "-fprint", "-ok")
GIT_QUERIES = """blame cat-file check-ignore describe diff diff-tree for-each-ref grep log ls-files ls-tree merge-base
    name-rev rev-list rev-parse shortlog show show-ref status""".split()  # noqa: SIM905
# These list where they have no other words, and change things otherwise.
GIT_LISTINGS = {
    "branch": ("-a", "-r", "-v", "-vv", "--all", "--remotes", "--list", "--show-current", "--merged", "--no-merged"),
    "reflog": ("show",),
    "remote": ("-v", "--verbose"),
    "tag": ("-l", "-n", "--list"),
}


def only_reads(line: str) -> bool:
    if PLAIN.issuperset(line) and "=" not in line.lstrip().partition(" ")[0]:
        return _reads(*line.split() or ["true"])
    from infer.host.bash.parse import parse
    from infer.host.bash.parts import Unclear

    try:
        return all(map(is_read_only, parse(line)))
    except Unclear:
        return False


def is_read_only(command: "Command") -> bool:
    if command.has_side_effects:
        return False
    if not command.words or command.program in WITH_ANY_ARGUMENTS:
        return True
    counts_words = command.program in ("sed", "uniq")
    if any(word.may_hide_option or (counts_words and not word.known) for word in command.words):
        return False
    return _reads(command.program, *(word.text for word in command.words[1:]))


def _reads(program: str, *arguments: str) -> bool:
    if program in WITHOUT_OPTIONS:
        return not has_option(arguments, *WITHOUT_OPTIONS[program])
    match program, *arguments:
        case "git", *rest:
            return _git_reads(rest)
        case "find", *rest:
            return not any(word.startswith(FIND_ACTIONS) for word in rest)
        case "uniq", *rest:  # a second file is its output
            return "--" not in rest and sum(word == "-" or not word.startswith("-") for word in rest) < 2
        case "sed", "-n", script, *files:
            return script.strip("0123456789,$") == "p" and not any(word.startswith("-") for word in files)
        case "date", *rest:
            return all(word.startswith(("+", "-I")) or word == "-u" for word in rest)
    return program in WITH_ANY_ARGUMENTS


def _git_reads(arguments: list[str]) -> bool:
    match arguments:
        case ["--no-pager", *rest] | ["-C", _, *rest]:
            return _git_reads(rest)
        case ["stash" | "worktree", "list"]:
            return True
        case [action, *rest] if action in GIT_LISTINGS:
            return set(rest) <= set(GIT_LISTINGS[action])
        case [action, *rest] if action in GIT_QUERIES:
            return not has_option(rest, "O", ("--output", "--ext-diff", "--open-files-in-pager"))
    return False


def has_option(arguments: Sequence[str], letters: str, names: Sequence[str] = ()) -> bool:
    """Short options may be run together, and long ones cut short."""
    for word in arguments:
        if word.startswith("--"):
            if word != "--" and any(name.startswith(word.partition("=")[0]) for name in names):
                return True
        elif word.startswith("-") and set(word) & set(letters):
            return True
    return False
