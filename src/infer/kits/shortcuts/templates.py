"""Filling in a command line, where a `{field}` is only ever the whole or a part of one argument."""

import os
import re
import shlex
from collections.abc import Mapping

from infer.core.errors import InferError
from infer.host.prompts import FIELD, fill

WORD = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\;&|<>()])+"""
TOKEN = rf"(?s)(?P<word>{WORD})|(?P<separator>[;&|\n]+)|(?P<gap>[ \t]+|>>?(?:&\d)?|<(?!<))|."
EVALUATORS = ("eval", "ssh", "su", "watch", "trap", "let", "declare", "[[")
INTERPRETERS = r"(ba|da|z|k|fi)?sh|python[\d.]*|node|perl|ruby"
TEXT_OPTIONS = {"git": ("-m", "-am", "--message"), "gh": ("--title", "--body")}


def command_line(template: str, fields: Mapping[str, str]) -> str:
    """The template is cut into words before any value is seen, so no value can end a word or a command."""
    if not _has_field(template, fields):
        return template
    line, before = "", list[str]()
    for token in re.finditer(TOKEN, template):
        text = token[0]
        if not token.lastgroup or text.startswith("#") or "$" in text or "`" in text:
            raise InferError(f"A template with fields cannot use {text!r}. Move that part to a script.")
        if token["word"]:
            word = "".join(shlex.split(text))
            text = _quoted(_argument(word, before, fields)) if _has_field(word, fields) else text
            before.append(word)
        elif token["separator"]:
            before = []
        line += text
    return line


def _has_field(text: str, fields: Mapping[str, str]) -> bool:
    return any(name in fields for name in re.findall(FIELD, text))


def _argument(word: str, before: list[str], fields: Mapping[str, str]) -> str:
    if _is_code(before):
        raise InferError(f"The template would run {word} as code. Pass it as an argument of a program.")
    value = fill(word, fields).replace("\0", "")
    is_text_anyway = "--" in before or before[-1] in TEXT_OPTIONS.get(before[0], ())
    return f" {value}" if value.startswith("-") and not (word.startswith("-") or is_text_anyway) else value


def _is_code(before: list[str]) -> bool:
    """Whether the word that follows these is a program's name or its source."""
    names = [os.path.basename(word) for word in before]
    is_script = any(re.fullmatch(INTERPRETERS, name) for name in names) and re.fullmatch(r"-\w*[ce]", before[-1])
    return bool(is_script) or all("=" in word for word in before) or names[0] in EVALUATORS


def _quoted(value: str) -> str:
    """Unlike with `shlex.quote` alone, a value such as `2` cannot join the `>` after it."""
    quoted = shlex.quote(value)
    return f"'{value}'" if quoted == value else quoted
