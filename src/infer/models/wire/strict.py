"""Whether a vendor's strict output can enforce a JSON Schema as it stands."""

from collections.abc import Iterator
from typing import Any

from infer.core.messages import Json
from infer.models.wire.parts import bare

KEYWORDS = {"type", "title", "description", "enum", "anyOf", "items", "properties", "required", "additionalProperties"}
MAX_DEPTH = 5
MAX_NODES = 100
MAX_UNIONS = 16


def strict_schema(schema: Json | None) -> Json | None:
    """The schema, if it keeps to what OpenAI and Anthropic both take. Altering one would narrow the answer."""
    if not schema or schema.get("type") != "object" or "anyOf" in schema:
        return None
    schema = bare(schema)
    nodes = []
    for node, depth in _walk(schema, 0):
        nodes.append(node)
        if depth > MAX_DEPTH or len(nodes) > MAX_NODES or not _is_strict(node):
            return None
    unions = sum("anyOf" in node or isinstance(node["type"], list) for node in nodes)
    return schema if unions <= MAX_UNIONS else None


def _walk(node: Any, depth: int) -> Iterator[tuple[Any, int]]:
    yield node, depth
    items = [node["items"]] if "items" in node else []
    for child in [*node.get("properties", {}).values(), *node.get("anyOf", ()), *items]:
        yield from _walk(child, depth + 1)


def _is_strict(node: Any) -> bool:
    if not isinstance(node, dict) or node.keys() - KEYWORDS:
        return False
    kinds = node.get("type", ())
    if "enum" in node and (not isinstance(kinds, str) or any(isinstance(value, dict | list) for value in node["enum"])):
        return False
    if "object" in kinds:
        all_required = "properties" in node and set(node.get("required", ())) == set(node["properties"])
        return all_required and node.get("additionalProperties") is False
    return "items" in node if "array" in kinds else bool(kinds or "anyOf" in node)
