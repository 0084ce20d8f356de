"""A turn has a limited number of steps, and ends with an answer."""

from infer.core.context import Context
from infer.core.errors import LimitReached
from infer.core.messages import Message, nudge, text_of
from infer.core.model import Request
from infer.core.rules import Rule, RunTurn, SendRequest


class StepLimit(Rule):
    def __init__(self, default: int) -> None:
        self.default = default
        self._steps = 0

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        self._steps = 0
        return proceed(prompt)

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        limit = ctx.settings["agent.max_turns"] or self.default
        if request.aside or self._steps < limit:
            self._steps += not request.aside
            return proceed(request)
        ctx.record(nudge(ctx.prompts("step-limit")))
        reply = proceed(request._replace(tools=()))  # small models go on calling whatever they are offered
        reply.pop("tool_calls", None)
        ctx.record(reply)
        raise LimitReached(f"Stopped at the limit of {limit} steps. Raise it with -n.", text_of(reply))


class WholeAnswer(Rule):
    """Some models fall silent after a tool's result. They are asked once more."""

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        reply = proceed(prompt)
        if not text_of(reply).strip() and any(entry["role"] == "tool" for entry in ctx.log.turn()):
            reply = proceed(nudge(ctx.prompts("empty-reply")))
        if reply.get("cut_off"):
            ctx.notify("The answer was cut off at the model's output limit.")
        return reply
