"""What is asked about every row, and what comes of one."""

import json
from typing import Any, NamedTuple

from infer.core.errors import InferError, ModelError, ModelUnavailable, UsageError
from infer.core.messages import Json, Message
from infer.core.usage import Totals

# The remedies of faults that are not the row's, so that every other row would meet them too.
SHARED_REMEDIES = (
    "Check the key",
    "The account's quota is spent",
    "Check the model's name",
    "Start that server",
    "It asks for a wait",
    "Raise it with --max-cost",
    "Go on tomorrow",
)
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
    remedy = str(error).rpartition("\n")[2]
    is_shared = isinstance(error, UsageError) or remedy.startswith(SHARED_REMEDIES)
    return Outcome({"error": str(error)}, bill, is_shared, is_suspect=type(error) in (ModelError, ModelUnavailable))


def as_line(row: Any, result: Json) -> str:
    """Characters that a terminal obeys, or that some readers take for a line's end, are escaped."""
    text = json.dumps({"input": row, **result}, ensure_ascii=False).encode(errors="backslashreplace").decode()
    return text.translate(ESCAPES) + "\n"
