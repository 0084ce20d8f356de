"""Listings: an aligned table for people, JSON for scripts."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from infer.cli.arguments import Arguments
from infer.core.errors import UsageError
from infer.host.terminal import harmless
from infer.host.terminal.tables import table


def wants_json(arguments: Arguments) -> bool:
    chosen = arguments.flags.get("format", "text")
    if chosen not in ("json", "text", "table", "yaml"):
        raise UsageError(f"There is no format {chosen}. Use --format json or --format text.")
    return bool(chosen == "json")


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2, default=str))


def print_either(arguments: Arguments, data: Any, text: str) -> None:
    """The data for scripts, or the text for people."""
    if wants_json(arguments):
        print_json(data)
    elif text:
        print(harmless(text))


def print_listing(
    arguments: Arguments, rows: Sequence[Mapping[str, Any]], columns: Sequence[str] = (), empty: str = "None."
) -> None:
    """JSON has every field of the rows. The table has `columns`, or else all; with no rows, `empty` stands for it."""
    if wants_json(arguments):
        print_json(list(rows))
    else:
        print(table(rows, columns) if rows else empty)
