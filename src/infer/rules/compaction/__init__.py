"""A conversation never outgrows the model's window. Until it comes near, only the meter is imported."""

from infer.core.context import Context
from infer.core.errors import ContextOverflow
from infer.core.messages import Message
from infer.core.model import Request
from infer.core.rules import Rule, SendRequest
from infer.host.meter import Meter


class Compaction(Rule):
    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        if request.aside or not ctx.settings["compact.enabled"]:
            return proceed(request)
        if ctx.use(Meter).is_full():
            from infer.rules.compaction.occasions import make_room

            make_room(ctx)
            request = ctx.with_current_tools(request)  # now with `recall`
        try:
            return proceed(request)
        except ContextOverflow as overflow:
            from infer.rules.compaction.occasions import recover

            return recover(ctx, overflow, lambda: proceed(ctx.with_current_tools(request)))


def compact(ctx: Context, instructions: str = "") -> str:
    """Summarise now, however full the context is. Returns a line that says what was done."""
    from infer.rules.compaction.occasions import on_demand

    return on_demand(ctx, instructions)
