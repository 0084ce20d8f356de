"""Which parts of a command line need a grant of their own, and the prefixes that would give it."""

import os
import re
import shlex
from itertools import takewhile
from pathlib import Path

from infer.host.bash.filters import is_filter
from infer.host.bash.parse import parse
from infer.host.bash.parts import Command, Unclear

RUNS_ANYTHING = r"""(?x)
    (?:ba|da|z|k|c|tc|fi|a)?sh | (?:python|pypy|perl|ruby|php|lua|node|tclsh)[\d.]* | [gmn]?awk | sed | find
    | sudo | doas | su | env | eval | exec | source | \. | command | builtin | trap | alias | xargs | parallel | busybox
    | nice | nohup | setsid | stdbuf | time | timeout | watch | flock | strace | script | chroot | unshare | nsenter
    | java | pwsh | npx | bunx | uvx | osascript | Rscript | export | declare | typeset | set | cd
"""
SUBCOMMANDS = {"aws": 2, "az": 2, "gcloud": 2, "gh": 2}  # how many words name an action, where it is not one
TAKES_A_NAME = {"run", "exec", "x", "dlx", "compose", "pip", "tool", "submodule"}  # `npm run` alone says too little
TAKES_NO_SUBCOMMAND = {"curl", "dig", "host", "ping", "pytest", "wget"}
TAKES_NO_SUBCOMMAND |= {"cp", "jest", "mkdir", "mv", "mypy", "touch", "tsc"}


def parts_to_grant(line: str, workspace: Path) -> list[Command]:
    """The commands that must each be granted. Empty where no grant can cover the line."""
    try:
        commands = parse(line)
    except Unclear:
        return []
    for command in commands:
        if command.changes_environment or any(redirect.opens_file for redirect in command.redirects):
            return []
    parts = [command for command in commands if command.words and not is_filter(command)]
    # Only the first `cd` is sure to start from the workspace.
    return parts[1:] if parts and _stays_in(workspace, parts[0]) else parts


def prefix_of(command: Command) -> str:
    """The program and its subcommand, such as `git push`. Empty where that would cover nearly anything."""
    name = os.path.basename(command.program)
    rest = [word.text for word in takewhile(lambda word: word.known, command.words[1:])]
    if not name or set(command.program) & set("*?[]^$()|\\"):
        return ""
    if name.startswith("python") and rest[:3] == ["-m", "pip", "install"]:
        return shlex.join([command.program, *rest[:3]])
    if re.fullmatch(RUNS_ANYTHING, name):
        return ""
    length = 0 if name in TAKES_NO_SUBCOMMAND else SUBCOMMANDS.get(name, 1)
    length += len(TAKES_A_NAME.intersection(rest[:length]))
    action = list(takewhile(re.compile(r"[a-z][a-z\d:_-]*").fullmatch, rest[:length]))
    if len(action) < length or (action and re.fullmatch(RUNS_ANYTHING, action[-1])):
        return ""
    return shlex.join([command.program, *action])


def _stays_in(workspace: Path, command: Command) -> bool:
    if command.program != "cd" or len(command.words) != 2:
        return False
    folder, known = command.words[1]
    if not known or folder.startswith("-") or ".." in Path(folder).parts:
        return False
    return Path(os.path.realpath(workspace / folder)).is_relative_to(os.path.realpath(workspace))
