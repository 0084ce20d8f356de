"""Rows as aligned text."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from infer.host.terminal import spelled_out


def table(rows: Sequence[Mapping[str, Any]], columns: Sequence[str] = ()) -> str:
    columns = columns or list(rows[0])
    lines = [[name.replace("_", " ").upper() for name in columns]]
    lines += [[plain(row.get(name)) for name in columns] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def plain(value: Any) -> str:
    """A value as one line, with any control codes spelled out."""
    if isinstance(value, list | tuple):
        return ", ".join(map(plain, value))
    if isinstance(value, bool | dict):
        value = json.dumps(value, ensure_ascii=False)
    text = "" if value is None else str(value)
    return spelled_out(" ".join(text.split()))
