"""The commands that a line runs by way of `env`, `sudo`, `xargs`, `sh -c` and the like. It errs towards too many."""

import os
from collections.abc import Iterator, Sequence

from infer.host.bash.parse import parse
from infer.host.bash.parts import Command, Redirect, Unclear, Word
from infer.host.bash.read_only import has_option

SHELLS = {"ash", "bash", "csh", "dash", "fish", "ksh", "script", "sh", "su", "tcsh", "zsh"}
RUNS_ITS_ARGUMENTS = {"builtin", "bunx", "busybox", "command", "doas", "env", "exec", "ionice", "nice", "nohup", "npx"}
RUNS_ITS_ARGUMENTS |= {"nsenter", "setsid", "stdbuf", "strace", "sudo", "time", "timeout", "unshare", "uvx", "xargs"}
TAKES_AN_OPERAND_FIRST = {"chroot", "flock", "ssh", "taskset"}
RUNS_TEXT = {"alias", "eval", "flock", "parallel", "ssh", "trap", "watch"}
RUNS_IN_A_PROJECT = {"bundle", "conda", "npm", "pipenv", "pipx", "pnpm", "poetry", "uv", "yarn"}
FROM_INPUT = Word("$input", known=False)
LONGEST_SEARCH = 2000


class HiddenCode(Unclear):
    """The line runs code that it does not show, such as the output of another command."""


def commands_run_by(line: str) -> list[Command]:
    """Each with its program's bare name. Raises Unclear."""
    found: list[Command] = []
    waiting = parse(line)
    while waiting:
        command = waiting.pop()
        if not command.words:
            continue
        if not command.program or len(found) > LONGEST_SEARCH:
            raise HiddenCode("a program whose name is not known")
        found.append(command._replace(words=(Word(os.path.basename(command.program)), *command.words[1:])))
        waiting += _inside(found[-1])
    return found


def _inside(command: Command) -> Iterator[Command]:
    program, arguments = command.program, command.words[1:]
    texts = [word.text for word in arguments]
    tails: list[Sequence[Word]] = []
    if program in SHELLS or program in ("source", "."):
        yield from _scripts(arguments, command.redirects)
    if program in RUNS_TEXT or (program == "env" and has_option(texts[:2], "-S --split-string")):
        for word in arguments:
            yield from _read(word._replace(text=word.text.partition("=")[2]) if program == "alias" else word)
        yield from parse(" ".join(texts))
    if program == "find":
        tails = [arguments[at + 1 :] for at, text in enumerate(texts) if text.startswith(("-exec", "-ok"))]
    elif program in RUNS_ITS_ARGUMENTS or program in RUNS_TEXT:
        tails = list(_tails(arguments))
    elif program in RUNS_IN_A_PROJECT and texts[:1] in (["run"], ["exec"]):
        tails = list(_tails(arguments[1:]))
    if program in TAKES_AN_OPERAND_FIRST:
        tails = [arguments[at:] for at in range(len(arguments))]
    more = [FROM_INPUT] if program in ("xargs", "parallel") else []
    yield from (command._replace(words=(*tail, *more)) for tail in tails)


def _tails(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """From each word that could be the program. One that follows an option may be that option's value."""
    for at, word in enumerate(words):
        is_assignment = "=" in word.text and word.text.partition("=")[0].isidentifier()
        if not (is_assignment or word.text.startswith("-") or word.text[:1].isdigit()):
            yield words[at:]
            if not (at and words[at - 1].text.startswith("-")):
                return


def _scripts(arguments: Sequence[Word], redirects: Sequence[Redirect]) -> Iterator[Command]:
    """What a shell is given to run. A script in a file is not looked into."""
    texts = [word.text for word in arguments]
    operands = [word for word in arguments if not word.text.startswith("-")]
    if has_option(texts, "-c --command"):
        scripts = operands
    elif has_option(texts, "--version --help"):
        scripts = []
    elif operands and not has_option(texts, "-s -o") and not operands[0].text.startswith("/dev/"):
        scripts = [word for word in operands[:1] if word.may_hide_option]
    else:
        scripts = [redirect.target for redirect in redirects if redirect.is_text] or [FROM_INPUT]
    for script in scripts:
        yield from _read(script)


def _read(script: Word) -> list[Command]:
    if not script.known:
        raise HiddenCode("code that is made as it runs")
    return parse(script.text)
