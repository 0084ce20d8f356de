"""Commands that have verbs of their own, such as `config set KEY VALUE`."""

from collections.abc import Callable, Mapping
from typing import Any

from infer.cli.arguments import Arguments
from infer.core.context import Settings
from infer.core.errors import UsageError

Verbs = Mapping[str, Callable[..., Any]]


def dispatch(command: str, verbs: Verbs, arguments: Arguments, settings: Settings, default: str = "") -> Any:
    """Calls `verb(arguments, settings, *words)`. A verb is listed by its usage: "set KEY VALUE", "get [KEY]"."""
    words = arguments.words or default.split()
    for usage, verb in verbs.items():
        name = [part for part in usage.split() if part.islower()]
        if words[: len(name)] == name and (usage or not words):
            most = len(usage.split())
            if not most - usage.count("[") <= len(words) <= most:
                raise UsageError(f"Usage: infer {command} {usage}")
            return verb(arguments, settings, *words[len(name) :])
    near = [usage for usage in verbs if usage.split()[:1] == words[:1]] or verbs
    raise UsageError(f"Usage: infer {command} {' | '.join(usage or '(no verb)' for usage in near)}")
