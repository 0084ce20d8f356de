"""From what the user gave for -j to the rule that enforces it."""

import json
from pathlib import Path

from infer.core.errors import UsageError
from infer.host.files.attachments import read_text
from infer.rules.shape import AnswerInShape, SchemaShape, Shape

MAX_DEPTH = 100
SIGNS = {"properties": dict, "items": dict, "$ref": str, "enum": list, "anyOf": list, "oneOf": list, "allOf": list}
ANNOTATIONS = ("title", "description", "definitions", "default", "examples", "then", "else")


def answer_in_shape(given: str, workspace: Path) -> AnswerInShape:
    """`given` is empty for any JSON, or an example, a JSON Schema, or the name of a file with either."""
    is_file = given.lstrip()[:1] not in '{["' and given not in ("0", "true")
    text = read_text(workspace / given) if is_file else given or "null"
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The shape in {given if is_file else '-j'} is not valid JSON: {error}.") from None
    if _depth(value) > MAX_DEPTH:
        raise UsageError(f"The shape is nested more than {MAX_DEPTH} levels deep.")
    return AnswerInShape(SchemaShape(value) if _is_schema(value) else Shape(value))


def _is_schema(value: object) -> bool:
    """An example may have a key called `type` too, but hardly only such keys."""
    if not isinstance(value, dict) or not (
        "$schema" in value or any(type(value.get(key)) is kind for key, kind in SIGNS.items())
    ):
        return False
    from jsonschema import Draft202012Validator

    keywords = {*Draft202012Validator.VALIDATORS, *ANNOTATIONS}
    return "$schema" in value or all(key in keywords or key.startswith(("$", "x-")) for key in value)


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
