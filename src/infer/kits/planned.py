"""Tools that work out a change first, so that the user can be shown it before it is made."""

from collections.abc import Callable
from typing import NamedTuple

from infer.core.tools import Effect, Result, Tool, tool


class Plan(NamedTuple):
    preview: str
    do: Callable[[], Result]


def planned_tool(plan: Callable[..., Plan]) -> Tool:
    """As `tool`, for a function of `ctx` and the arguments that returns a Plan."""
    return tool(Effect.ACTS)(plan)._replace(
        preview=lambda ctx, arguments: plan(ctx, **arguments).preview,
        run=lambda ctx, arguments: plan(ctx, **arguments).do(),
    )
