"""What a command gets, and the parser that makes it from argv."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from infer.core.errors import UsageError


class Flag(NamedTuple):
    names: str  # separated by spaces; the first long one names the value in `Arguments.flags`
    help: str
    value: str = ""  # what the help calls its value; empty for a switch
    setting: str = ""  # the setting that it overrides, if any
    repeat: bool = False
    switch_to: Any = True

    @property
    def key(self) -> str:
        return next(name for name in self.names.split() if name.startswith("--"))[2:]


class Arguments(NamedTuple):
    words: list[str]  # without the command's name
    flags: dict[str, Any]
    overrides: dict[str, Any]  # by setting
    literal: bool = False  # whether the first word came after `--`


def refuse_words(command: str, arguments: Arguments) -> None:
    """For a command that takes none: they are more likely the rest of a prompt."""
    if arguments.words:
        raise UsageError(f"`infer {command}` takes no words. To send a prompt, put `--` before it.")


class UnknownFlag(UsageError):
    pass


def parse(argv: Sequence[str], flags: Iterable[Flag]) -> Arguments:
    """Flags and words may be mixed. After `--` everything is a word."""
    known = {name: flag for flag in flags for name in flag.names.split()}
    parsed, rest = Arguments([], {}, {}), list(reversed(argv))
    while rest:
        word = rest.pop()
        if word == "--":
            return parsed._replace(words=[*parsed.words, *reversed(rest)], literal=not parsed.words)
        name, attached = _split(word, known, rest)
        if not name:
            parsed.words.append(word)
            continue
        flag = known.get(name) or _refuse(name, known)
        value = _value(flag, name, attached, rest)
        parsed.flags[flag.key] = [*parsed.flags.get(flag.key, ()), value] if flag.repeat else value
        if flag.setting:
            parsed.overrides[flag.setting] = parsed.flags[flag.key]
    return parsed


def _split(word: str, known: dict[str, Flag], rest: list[str]) -> tuple[str, str | None]:
    """A flag's name and the value attached to it. The name is empty for an ordinary word."""
    if word.startswith("--") and word.partition("=")[0][2:].replace("-", "").isalnum():
        name, equals, value = word.partition("=")
        return name, value if equals else None
    if not (word.startswith("-") and word[1:2].isalpha()):
        return "", None
    if f"-{word}" in known:
        return word, None  # -skills would be -s with the value "kills"
    name, tail = word[:2], word[2:]
    if name in known and tail and not known[name].value:
        rest.append("-" + tail)  # -vc
        return name, None
    if name in known and tail.isalpha() and known[name].value == "N":
        return word, None  # -name, in a prompt that should have been quoted
    return name if name in known else word, tail or None


def _value(flag: Flag, name: str, attached: str | None, rest: list[str]) -> Any:
    if not flag.value:
        if attached is not None:
            raise UsageError(f"{name} takes no value.")
        return flag.switch_to
    if attached is not None:
        return attached
    if flag.value == "[NAME]":
        return ""
    if flag.value == "[SHAPE]":
        return rest.pop() if rest and _is_shape(rest[-1]) else ""
    if not rest:
        raise UsageError(f"{name} needs a value: {name} {flag.value}")
    return rest.pop()


def _is_shape(word: str) -> bool:
    """Tells `-j SHAPE prompt` from `-j prompt`."""
    word = word.strip()
    is_file = word.lower().endswith((".json", ".schema")) and len(word.split()) == 1
    is_example = word[:1] + word[-1:] == "[]" or word.startswith(("{", '["', "[{"))
    return is_file or is_example or word in ('"string"', "0", "true")


def _refuse(name: str, known: Iterable[str]) -> Flag:
    from difflib import get_close_matches

    hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, n=1, cutoff=0.75))
    raise UnknownFlag(
        f"Unknown flag {name}.{hint} See `infer --help`; put `--` before a prompt that starts with a dash."
    )
