"""JSON in a model's answer, which may come in a fence or between sentences."""

import json
import re
from contextlib import suppress
from itertools import chain
from typing import Any


def candidates(text: str) -> list[str]:
    """The whole text, then what each fence holds."""
    fenced = re.findall(r"```(?:\w*\r?\n|json)?(.*?)```(?!\S)", text, re.DOTALL)
    return [each.strip() for each in (text, *fenced)]


def list_under(key: str, text: str) -> list[Any] | None:
    """The list of an answer that should be `{key: [...]}`. Small models often give the bare list."""
    from_each_brace = (text[brace.start() :] for brace in re.finditer(r"\{", text))
    for candidate in chain(candidates(text), from_each_brace):
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder(strict=False).raw_decode(candidate)
            if isinstance(value, dict) and isinstance(value.get(key), list):
                return list(value[key])
            if isinstance(value, list) and end == len(candidate):
                return value
    return None
