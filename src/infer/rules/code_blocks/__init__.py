"""A small model codes far better in Markdown than in JSON, so its code blocks are taken for calls.

The log, the fronts and the other rules see ordinary calls of `bash` and `write`.
"""

from typing import TYPE_CHECKING

from infer.core.context import Context
from infer.core.messages import Message
from infer.core.model import Request
from infer.core.rules import Rule, RunCall, RunTurn, SendRequest
from infer.core.tools import Invocation, Result

if TYPE_CHECKING:
    from infer.rules.code_blocks.guide import Guide

MODELS = ("smollm3",)
# Nothing else can be called with a code block, so it is no default for somebody who has set up a further kit.
STANDARD_KITS = "ask delete files jobs memory news plan recall search shell subagents todo tree userinfo video web"


def uses_code_blocks(ctx: Context) -> bool:
    settings, name = ctx.settings, ctx.model.name
    if (chosen := settings["agent.code_blocks"]) is None:
        model = settings["local.model"] if name == "local" else settings["models"].get(name, {}).get("model") or name
        kits = (kit.name for kit in ctx.tools.kits.values() if kit.tools or kit.prefix)
        chosen = any(each in model.lower() for each in MODELS) and set(kits) <= set(STANDARD_KITS.split())
    return bool(chosen) and ctx.tools.may_have("bash") and ctx.tools.may_have("write")


class CodeBlocks(Rule):
    """The model may change between turns, so each turn decides anew."""

    def __init__(self, is_watched: bool) -> None:
        self._is_watched = is_watched
        self._guide: Guide | None = None

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        if not uses_code_blocks(ctx):
            self._guide = None
            return proceed(prompt)
        from infer.rules.code_blocks.guide import Guide

        self._guide = self._guide or Guide(self._is_watched)
        return self._guide.around_turn(ctx, prompt, proceed)

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        return (self._guide or Rule()).around_request(ctx, request, proceed)

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        return (self._guide or Rule()).around_call(ctx, invocation, proceed)
