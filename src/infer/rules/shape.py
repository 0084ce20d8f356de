"""The answer must be JSON of a given shape."""

import json
import re
from collections.abc import Iterator
from typing import Any

from infer.core.context import Context
from infer.core.errors import LimitReached, UsageError
from infer.core.messages import Json, Message, nudge, text_of
from infer.core.model import Request
from infer.core.rules import Rule, RunTurn, SendRequest
from infer.host.text.json_text import candidates

KINDS = {str: "string", int: "number", float: "number", bool: "boolean", list: "array", dict: "object"}


class Shape:
    """An example of the answer. None matches anything."""

    def __init__(self, example: Any = None) -> None:
        self._example = example
        self.schema = _schema_like(example)

    def describe(self, ctx: Context) -> str:
        if self._example is None:
            return ctx.prompts("json-any")
        return ctx.prompts("json-example", example=json.dumps(self._example, ensure_ascii=False))

    def faults(self, value: Any) -> Iterator[str]:
        return _differences(value, self._example, "")


class SchemaShape(Shape):
    def __init__(self, schema: Json) -> None:
        import jsonschema
        from referencing import Registry

        validator = jsonschema.validators.validator_for(schema)
        try:
            validator.check_schema(schema)
        except jsonschema.SchemaError as error:
            raise UsageError(f"The JSON Schema is not valid at {error.json_path}: {error.message}") from None
        self.schema = schema
        self._validator = validator(schema, registry=Registry())  # an empty registry fetches no $ref

    def describe(self, ctx: Context) -> str:
        return ctx.prompts("json-schema", schema=json.dumps(self.schema, ensure_ascii=False))

    def faults(self, value: Any) -> Iterator[str]:
        from referencing.exceptions import Unresolvable

        try:
            yield from (f"{error.json_path}: {error.message}" for error in self._validator.iter_errors(value))
        except Unresolvable as error:
            raise UsageError(f"The JSON Schema refers to {error.ref}, which is not part of it.") from None


class AnswerInShape(Rule):
    """A wrong answer is corrected, at the price of a step. The reply that comes out holds bare, valid JSON."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        instruction = self._shape.describe(ctx)
        prompt = prompt | {"content": f"{text_of(prompt)}\n\n{instruction}".strip()}
        try:
            while True:
                reply = proceed(prompt)
                answer, fault = self._check(text_of(reply))
                if not fault:
                    return reply | {"content": answer}
                ctx.notify(f"The answer is being corrected: {fault}")
                prompt = nudge(ctx.prompts("json-correction", fault=fault, instruction=instruction))
        except LimitReached as limit:
            limit.answer = self._check(limit.answer)[0]
            raise

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        return proceed(request if request.aside else request._replace(schema=self._shape.schema))

    def _check(self, text: str) -> tuple[str, str]:
        """The JSON and "", or "" and what is wrong."""
        faults = []
        for candidate in candidates(text):
            try:
                fault = next(self._shape.faults(json.loads(candidate, parse_constant=_refuse)), "")
            except (ValueError, RecursionError) as error:
                fault = f"not valid JSON ({error})"
            if not fault:
                return re.sub("[\x7f-\x9f]", lambda code: f"\\u{ord(code[0]):04x}", candidate), ""
            faults.append(fault[:500])
        return "", faults[:2][-1]


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is no JSON value")


def _differences(value: Any, example: Any, path: str) -> Iterator[str]:
    if example is None:
        return
    wanted, found = KINDS[type(example)], KINDS.get(type(value), "null")
    if wanted != found:
        yield f"{path}expected {wanted}, got {found}"
    elif isinstance(example, dict):
        for key, field in example.items():
            yield from (
                _differences(value[key], field, f"{path}[{key!r}]: ")
                if key in value
                else [f"{path}missing key {key!r}"]
            )
    elif isinstance(example, list) and example:
        for index, item in enumerate(value):
            yield from _differences(item, example[0], f"{path}[{index}]: ")


def _schema_like(example: Any) -> Json:
    if example is None:
        return {}
    schema: Json = {"type": KINDS[type(example)]}
    if isinstance(example, dict) and example:
        schema |= {
            "properties": {key: _schema_like(field) for key, field in example.items()},
            "required": list(example),
        }
    elif isinstance(example, list) and example:
        schema["items"] = _schema_like(example[0])
    return schema
