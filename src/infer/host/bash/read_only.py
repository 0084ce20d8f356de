"""The built-in list of commands that only read, and the options that make them do more."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from infer.host.bash.parts import Command

PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _-./:,@%+=")
WHATEVER_THE_ARGUMENTS = """
    : basename cat cd cmp column comm cut df diff dirname du echo egrep expr false fgrep fold free grep head id
    ls md5sum nl nproc od paste pwd readlink realpath rev seq sha1sum sha256sum sleep stat tac tail tr true
    type uname uptime wc which whoami jq
"""
UNSAFE_OPTIONS = {
    "file": "-C --compile -z -Z --uncompress",
    "rg": "--pre --hostname-bin -z --search-zip",
    "sort": "-o --output --compress-program -T --temporary-directory",
    "tree": "-o -R",
}
UNSAFE_WORDS = {
    "find": "-delete -exec -execdir -fls -fprint -fprint0 -fprintf -ok -okdir",
    "test": "-v",  # evaluates a subscript, and with it any substitution
    "[": "-v",
}
GIT_READS = """
    blame cat-file check-ignore describe diff diff-tree for-each-ref grep log ls-files ls-tree merge-base
    rev-list rev-parse shortlog show show-ref status
"""
GIT_UNSAFE_OPTIONS = "--output --ext-diff --textconv --filters -O --open-files-in-pager --help"
GIT_LISTINGS = {  # with any other argument these create or change something
    "branch": r"(?:(?:-[arv]+|--(?:all|remotes|list|show-current|merged|no-merged|sort=\S+)) )*",
    "config": r"(?:-l|--list|--get [\w.]+) ",
    "reflog": r"(?:show )?(?:-\d+ )?",
    "remote": r"(?:-v |get-url \w+ )?",
    "stash": r"list ",
    "tag": r"(?:(?:-l|--list|-n\d*|--sort=\S+) )*",
    "worktree": r"list ",
}
SED_PRINTS = r"(?:(?:\d+|\$|/[\w .^$*-]*/)(?:,(?:\+?\d+|\$|/[\w .^$*-]*/))?[pq];? *)+"


def only_reads(line: str) -> bool:
    return _readers_in(line) is not None


def only_reads_with_git(line: str) -> bool:
    return "git" in (_readers_in(line) or ())


def _readers_in(line: str) -> list[str] | None:
    """Its programs, if all of them only read. Every step asks this, so a plain line needs no further import."""
    program, *arguments = line.split() or [":"]
    if PLAIN.issuperset(line) and "=" not in program:
        reads = program in WHATEVER_THE_ARGUMENTS.split() or _arguments_only_read(program, arguments, are_known=True)
        return [program] if reads else None
    from infer.host.bash.parse import parse
    from infer.host.bash.parts import Unclear

    try:
        commands = parse(line)
    except Unclear:
        return None
    return [command.program for command in commands] if all(map(is_read_only, commands)) else None


def is_read_only(command: "Command") -> bool:
    """Whether the command changes nothing and starts no other program. It says nothing of what is read."""
    if command.has_side_effects:
        return False
    if not command.words or command.program in WHATEVER_THE_ARGUMENTS.split():
        return True
    arguments = command.words[1:]
    if any(word.may_hide_option for word in arguments):
        return False
    texts = [word.text for word in arguments]
    return _arguments_only_read(command.program, texts, are_known=all(word.known for word in arguments))


def _arguments_only_read(program: str, texts: list[str], are_known: bool) -> bool:
    if program in UNSAFE_OPTIONS:
        return not has_option(texts, UNSAFE_OPTIONS[program])
    if program in UNSAFE_WORDS:
        return set(texts).isdisjoint(UNSAFE_WORDS[program].split())
    if program == "git":
        return _git_only_reads(texts)
    if not are_known:
        return False
    if program == "printf":  # `-v` and `%n` set variables
        return not any(re.search(r"^-v|%[^a-zA-Z]*[hjlLtz]*n", text) for text in texts)
    if program == "uniq":  # its second file is written
        return all(re.fullmatch(r"-[cdDiu]+", text) for text in texts[:-1])
    if program == "date":
        return all(text.startswith(("+", "-I")) or text in ("-u", "-R") for text in texts)
    if program == "sed":
        script, *files = [text for text in texts if text not in ("-n", "-E")] or [""]
        return bool(re.fullmatch(SED_PRINTS, script)) and not any(file.startswith("-") for file in files)
    return False


def _git_only_reads(texts: list[str]) -> bool:
    """No option may precede the subcommand: `-c` sets a pager, and `-C` picks a repository whose settings may."""
    subcommand, *rest = (texts[1:] if texts[:1] == ["--no-pager"] else texts) or [""]
    if subcommand in GIT_LISTINGS:
        return bool(re.fullmatch(GIT_LISTINGS[subcommand], "".join(f"{text.replace(' ', '_')} " for text in rest)))
    return subcommand in GIT_READS.split() and not has_option(rest, GIT_UNSAFE_OPTIONS)


def has_option(texts: Sequence[str], options: str) -> bool:
    """Short options may be bundled, and long ones abbreviated."""
    for text in texts:
        if text.startswith("--"):
            if text != "--" and any(option.startswith(text.partition("=")[0]) for option in options.split()):
                return True
        elif text.startswith("-") and any(f"-{letter}" in options.split() for letter in text[1:]):
            return True
    return False
