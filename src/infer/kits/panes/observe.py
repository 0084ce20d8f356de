"""The model is told what changed in the panes, after each prompt and each of its own actions there."""

from infer.core.context import Context
from infer.core.messages import Message, nudge
from infer.core.model import Request
from infer.core.rules import Rule, SendRequest
from infer.kits.panes.window import OUTSIDE, Window


class Observe(Rule):
    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        if not request.aside and _is_due(ctx) and (changes := ctx.use(Window).changes()):
            ctx.record(nudge(ctx.prompts("panes", panes=changes)) | {"outside": OUTSIDE})
        return proceed(request)


def _is_due(ctx: Context) -> bool:
    last = ctx.log.context[-1]
    return last["role"] == "user" or last.get("name", "").startswith("pane_") or ctx.use(Window).is_forgotten
