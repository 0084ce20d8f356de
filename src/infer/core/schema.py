"""JSON Schemas from type annotations, and a model's arguments fitted to them."""

import json
from collections.abc import Mapping
from contextlib import suppress
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from infer.core.errors import ToolError
from infer.core.messages import Json

JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}
PYTHON_TYPES = {name: kind for kind, name in JSON_TYPES.items()}


def schema_of(annotation: Any) -> Json:
    """The text in `Annotated[T, "text"]` becomes the description. An unknown type accepts anything."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return schema_of(arguments[0]) | {"description": arguments[1]}
    if origin in (Union, UnionType):
        options = [schema_of(option) for option in arguments if option is not NoneType]
        return options[0] if len(options) == 1 else {"anyOf": options}
    if origin is Literal:
        return schema_of(type(arguments[0])) | {"enum": list(arguments)}
    if origin is list:
        return {"type": "array", "items": schema_of(arguments[0])}
    if is_typeddict(annotation):
        hints = get_type_hints(annotation, include_extras=True)
        return object_schema(hints, [name for name in hints if name in annotation.__required_keys__])
    if kind := JSON_TYPES.get(origin or annotation):
        return {"type": kind}
    return schema_of(arguments[0]) if len(arguments) == 1 else {}  # NotRequired[T] and its like


def object_schema(fields: Mapping[str, Any], required: list[str]) -> Json:
    schema: Json = {"type": "object", "properties": {name: schema_of(kind) for name, kind in fields.items()}}
    return schema | {"required": required} if required else schema


def fit(value: Any, schema: Json, where: str = "arguments") -> Any:
    """`value` as the schema wants it, or a ToolError. Models often quote numbers and lists; that is forgiven."""
    kind = PYTHON_TYPES.get(schema.get("type", ""))
    if kind is None:
        return value
    value = _convert(value, kind)
    if type(value) is not kind:
        raise ToolError(f"{where} must be of type {schema['type']}.")
    if value not in schema.get("enum", [value]):
        raise ToolError(f"{where} must be one of: {', '.join(map(str, schema['enum']))}.")
    if isinstance(value, list):
        return [fit(item, schema.get("items", {}), f"{where}[{index}]") for index, item in enumerate(value)]
    if isinstance(value, dict) and "properties" in schema:
        return _fit_object(value, schema, where)
    return value


def _convert(value: Any, kind: type) -> Any:
    if isinstance(value, str) and kind is not str:
        try:
            value = json.loads(value.lower() if kind is bool else value)
        except (ValueError, RecursionError):
            return value
    if type(value) in (int, float) and (kind in (float, str) or (kind is int and value % 1 == 0)):
        with suppress(OverflowError, ValueError):  # a number of hundreds of digits
            return kind(value)
    return value


def _fit_object(value: Json, schema: Json, where: str) -> Json:
    fields, required = schema["properties"], schema.get("required", ())
    if missing := [name for name in required if value.get(name) is None]:
        raise ToolError(f"{where} must have: {', '.join(missing)}. Known fields: {', '.join(fields)}.")
    fitted = {}
    for name, item in value.items():
        if name not in fields:
            raise ToolError(f"{where} has no field {name!r}. Known fields: {', '.join(fields) or 'none'}.")
        # Models fill optional fields with null, or with "" where that is no value of the field's type.
        is_text = fields[name].get("type") == "string" and "enum" not in fields[name]
        if item is not None and (item != "" or is_text or name in required):
            fitted[name] = fit(item, fields[name], name)
    return fitted
