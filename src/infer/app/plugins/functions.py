"""The tools that a module defines."""

from collections.abc import Callable, Iterator
from functools import wraps
from inspect import iscoroutinefunction, isfunction, unwrap
from types import ModuleType
from typing import Any

from infer.core.tools import Effect, Tool, tool

UNDECLARED = Effect.EXECUTES | Effect.ACTS  # it runs outside the sandbox, and may do anything


def tools_in(module: ModuleType, *, plain_too: bool) -> Iterator[Tool]:
    public = getattr(module, "__all__", None) or [name for name in vars(module) if not name.startswith("_")]
    for name in public:
        value = getattr(module, name)
        if isinstance(value, Tool):
            yield value
        elif plain_too and _is_own_typed_function(value, module):
            yield tool(UNDECLARED, name=name)(_blocking(value) if iscoroutinefunction(value) else value)


def _is_own_typed_function(value: Any, module: ModuleType) -> bool:
    return (
        callable(value)
        and isfunction(inner := unwrap(value))
        and (inner.__module__ == module.__name__ and bool(inner.__annotations__))
    )


def _blocking(function: Callable[..., Any]) -> Callable[..., Any]:
    import asyncio

    return wraps(function)(lambda **arguments: asyncio.run(function(**arguments)))
