"""A call that keeps failing in the same way is not run for ever."""

import json

from infer.core.context import Context
from infer.core.messages import Message
from infer.core.rules import Rule, RunCall, RunTurn
from infer.core.tools import CHANGES, Effect, Invocation, Result

LIMIT = 3


class RepeatGuard(Rule):
    def __init__(self) -> None:
        self._failures: dict[str, tuple[str, int]] = {}  # by call: what it said, and how many times in a row

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        self._failures = {}
        return proceed(prompt)

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        call = json.dumps([invocation.tool.name, invocation.arguments], sort_keys=True)
        said, times = self._failures.get(call, ("", 0))
        if times >= LIMIT and not _has_news(ctx):
            return Result(ctx.prompts("repeat-refused", times=times), error=True)
        result = proceed(invocation)
        if _may_have_changed_things(invocation, result):
            self._failures = {}
        if not result.error:
            self._failures.pop(call, None)
            return result
        times = times + 1 if result.text == said else 1
        self._failures[call] = (result.text, times)
        if times < LIMIT:
            return result
        return result._replace(text=f"{result.text}\n{ctx.prompts('repeat-warning', times=times)}")


def _may_have_changed_things(invocation: Invocation, result: Result) -> bool:
    """A command that fails may have done part of its work."""
    if "refused" in (result.extra or {}):
        return False
    return bool(invocation.tool.effects & (Effect.EXECUTES if result.error else CHANGES))


def _has_news(ctx: Context) -> bool:
    """Whether the user spoke just before this step, perhaps to say that the cause is gone."""
    return any(message.get("steer") for message in ctx.log.context[-2:])
