"""From what the user gave for -j to the rule that enforces it."""

import json
from pathlib import Path

from infer.core.errors import UsageError
from infer.host.attachments import read_text
from infer.rules.shape import AnswerInShape, SchemaShape, Shape

MAX_DEPTH = 100


def answer_in_shape(given: str, workspace: Path) -> AnswerInShape:
    """`given` is empty for any JSON, an example, or the name of a file with a JSON Schema or an example."""
    is_file = given.lower().endswith(".json")
    text = read_text(workspace / given) if is_file else given or "null"
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The shape in {given if is_file else '-j'} is not valid JSON: {error}.") from None
    if _depth(value) > MAX_DEPTH:
        raise UsageError(f"The shape is nested more than {MAX_DEPTH} levels deep.")
    return AnswerInShape(SchemaShape(value) if is_file and _is_schema(value) else Shape(value))


def _is_schema(value: object) -> bool:
    return isinstance(value, dict) and bool(
        value.keys() & {"$schema", "$ref", "type", "properties", "anyOf", "oneOf", "allOf", "enum"}
    )


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while level := [
        item
        for each in level
        if isinstance(each, dict | list)
        for item in (each.values() if isinstance(each, dict) else each)
    ]:
        depth += 1
    return depth
