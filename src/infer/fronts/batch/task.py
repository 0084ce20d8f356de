"""What is asked about every row, and what comes of one."""

import json
from typing import Any, NamedTuple

from infer.core.errors import InferError, ModelError, ModelUnavailable
from infer.core.messages import Json, Message
from infer.core.usage import Totals

ESCAPES = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


class Task(NamedTuple):
    prompt: str
    given: Message  # the files and images that come before each row
    shape: str | None  # as given for -j


class Outcome(NamedTuple):
    result: Json  # with `output` or `error`
    bill: Totals = Totals()
    is_shared: bool = False  # whether every row would fail like this
    is_suspect: bool = False  # whether the provider failed, for a reason that may or may not be the row
    refused: bool = False


def failed(error: InferError, bill: Totals) -> Outcome:
    return Outcome(
        {"error": str(error)}, bill, error.is_general, is_suspect=type(error) in (ModelError, ModelUnavailable)
    )


def as_line(row: Any, result: Json) -> str:
    """Characters that a terminal obeys, or that some readers take for a line's end, are escaped."""
    text = json.dumps({"input": row, **result}, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return text.translate(ESCAPES) + "\n"
