"""Calls and questions as people read them, in whichever front."""

import json

from infer.core.errors import ToolError
from infer.core.messages import Call


def describe_call(call: Call, whole: bool = False) -> str:
    if call.name == "bash":
        return f"$ {subject_of(call, whole=True)}"
    return f"{call.name} {subject_of(call, whole)}".strip()


def subject_of(call: Call, whole: bool = False) -> str:
    """On one line, the values of the arguments that a person would look for first; or else all of them."""
    try:
        arguments = call.arguments
    except ToolError:
        return call.raw_arguments[:200]
    if whole and call.name != "bash":
        return " ".join(f"{key}={json.dumps(value, ensure_ascii=False):.2000}" for key, value in arguments.items())
    named = [str(arguments[key]) for key in ("command", "pattern", "path", "url", "query") if key in arguments]
    values = [str(value) for value in arguments.values() if not isinstance(value, list | dict)]
    keys = arguments.get("keys")
    subject = " ".join(named or [*values, *map(str, keys if isinstance(keys, list) else ())])
    return subject if whole else " ↵ ".join(subject[:1000].split("\n"))


def option_text(option: tuple[str, str]) -> str:
    return ": ".join(filter(None, option))
