"""What the mode adds to a conversation. It is appended, so that the provider's cache of the rest holds."""

from itertools import takewhile

from infer.core.context import Context
from infer.core.events import Text
from infer.core.messages import Message, nudge
from infer.core.model import Request


def announce(ctx: Context, request: Request) -> Request:
    loads = {"loads": ["plan"]} if ctx.mode == "plan" else {}
    ctx.record(nudge(ctx.prompts(f"mode-{ctx.mode}")) | {"mode": ctx.mode} | loads)
    return ctx.with_current_tools(request)


def standing_plan(ctx: Context) -> Message | None:
    """A plan that nobody was there to approve, as the turn's answer."""
    results = takewhile(lambda message: message["role"] == "tool", reversed(ctx.log.context))
    if not (plan := next((result["plan"] for result in results if "plan" in result), "")):
        return None
    ctx.front.show(Text(plan))
    return {"role": "assistant", "content": plan}
