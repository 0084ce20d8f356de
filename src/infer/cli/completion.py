"""What Tab offers in a shell, read from the tables of commands, verbs and flags."""

from collections.abc import Sequence

from infer.cli.arguments import Flag
from infer.cli.commands import COMMANDS, module_of
from infer.cli.dispatch import verbs_after
from infer.cli.flags import SHARED_FLAGS
from infer.host.settings.layers import Settings
from infer.host.settings.schema import SCHEMA


def completions(before: Sequence[str], begun: str, settings: Settings) -> dict[str, str]:
    """Words and their meanings. Where there are none, the shell offers files."""
    offered = _offered(before, begun, settings)
    return {word: meaning for word, meaning in offered.items() if word.startswith(begun)}


def _offered(before: Sequence[str], begun: str, settings: Settings) -> dict[str, str]:
    flags, awaiting = _by_name(SHARED_FLAGS), None
    words: list[str] = []
    for word in before:
        if word == "--":
            return {}
        if awaiting:
            awaiting = None
        elif word.startswith("-"):
            awaiting = flag if (flag := flags.get(word)) and flag.value[:1].isalpha() else None
        else:
            words.append(word)
            if len(words) == 1 and word in COMMANDS:
                flags |= _by_name(getattr(module_of(word), "FLAGS", ()))
    if awaiting:
        return dict.fromkeys(_values(awaiting, settings), "")
    if begun.startswith("-"):
        return {name: flag.help for name, flag in flags.items()}
    match words:
        case []:
            return COMMANDS
        case ["config", "get" | "set" | "unset"]:
            return {key: row.doc for key, row in SCHEMA.items() if "*" not in key}
        case [command, *verb] if command in COMMANDS:
            return {rest[0]: "" for rest in verbs_after(command, verb) if rest}
    return {}


def _by_name(flags: Sequence[Flag]) -> dict[str, Flag]:
    return {name: flag for flag in flags for name in flag.names.split()}


def _values(flag: Flag, settings: Settings) -> list[str]:
    if flag.setting == "agent.model":
        return [*settings.value(("models",)), "local"]
    kind = SCHEMA[flag.setting].kind if flag.setting in SCHEMA else None
    return [word for word in kind if word] if isinstance(kind, tuple) else []
