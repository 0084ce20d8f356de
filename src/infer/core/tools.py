"""A tool is a typed function that declares its effects."""

import enum
import json
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any, NamedTuple, get_type_hints

from infer.core.messages import Call, Json, Message
from infer.core.schema import fit, object_schema

if TYPE_CHECKING:
    from infer.core.context import Context


class Effect(enum.Flag):
    """Effects decide what needs approval, what plan mode allows, what runs in parallel and what is checkpointed."""

    NONE = 0
    READS = enum.auto()
    WRITES = enum.auto()  # changes files in the workspace
    EXECUTES = enum.auto()
    SENDS = enum.auto()  # lets data leave the machine
    ACTS = enum.auto()  # changes something that no checkpoint can restore
    REMEMBERS = enum.auto()  # writes what later conversations will read
    OUTSIDE = enum.auto()  # brings in text that strangers wrote


CHANGES = Effect.WRITES | Effect.EXECUTES | Effect.ACTS | Effect.REMEMBERS


class Result(NamedTuple):
    text: str
    error: bool = False
    images: Sequence[str] = ()
    extra: Json | None = None  # further keys for the log's entry, such as `refused` or `outside`

    def as_message(self, call: Call) -> Message:
        message = {"role": "tool", "tool_call_id": call.id, "name": call.name, "content": self.text}
        optional = {"error": self.error, "images": list(self.images)}
        return message | {key: value for key, value in optional.items() if value} | (self.extra or {})


class Tool(NamedTuple):
    name: str
    description: str
    parameters: Json
    effects: Effect
    run: Callable[["Context", Json], Result]
    check: Callable[[Json, Json], Json] = fit
    """Fits a model's arguments to `parameters`, before any rule sees them."""
    preview: Callable[["Context", Json], str] | None = None
    """What the call would do, such as a diff, for the user to judge. It raises ToolError if the call must fail."""
    insists: Callable[["Context", Json], str] | None = None
    """Why these arguments need a question in every mode but yolo, as in "unlocks a door". Empty if they do not."""
    switched_on: bool = False
    """Whether the user set it up, which says as much as `tools.NAME.enabled`."""


class Invocation(NamedTuple):
    """A call whose tool exists and whose arguments fit."""

    call: Call
    tool: Tool
    arguments: Json


def tool(effects: Effect = Effect.NONE, *, name: str = "", **fields: Any) -> Callable[[Callable[..., Any]], Tool]:
    """Make a tool of a function. Its docstring is what the model reads; a parameter named `ctx` gets the context."""

    def make(function: Callable[..., Any]) -> Tool:
        hints = get_type_hints(function, include_extras=True)
        parameters = _parameters(function)
        wants_context = parameters.pop("ctx", None) is not None
        required = [key for key, is_required in parameters.items() if is_required]
        schema = object_schema({key: hints.get(key, Any) for key in parameters}, required)

        description = "\n".join(map(str.strip, (function.__doc__ or "").strip().split("\n")))

        def run(ctx: "Context", arguments: Json) -> Result:
            value = function(ctx=ctx, **arguments) if wants_context else function(**arguments)
            if isinstance(value, Result):
                return value
            return Result(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str))

        return Tool(name or function.__name__, description, schema, effects, run, **fields)

    return make


def _parameters(function: Callable[..., Any]) -> dict[str, bool]:
    """Whether each is required. Importing `inspect` would make every start a tenth slower."""
    if type(function) is not FunctionType or hasattr(function, "__wrapped__"):
        from inspect import signature

        return {name: each.default is each.empty for name, each in signature(function).parameters.items()}
    code = function.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    optional = {
        *names[code.co_argcount - len(function.__defaults__ or ()) : code.co_argcount],
        *(function.__kwdefaults__ or ()),
    }
    return {name: name not in optional for name in names}
