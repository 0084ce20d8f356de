"""A turn has a limited number of steps, and ends with an answer."""

from infer.core.context import Context
from infer.core.errors import LimitReached
from infer.core.messages import Message, nudge, text_of
from infer.core.model import Request
from infer.core.rules import Rule, RunTurn, SendRequest


class Steps:
    """The count for the present turn, which other rules may read."""

    def __init__(self, ctx: Context) -> None:
        self.taken = self.limit = 0

    @property
    def left(self) -> int:
        return self.limit - self.taken


class StepLimit(Rule):
    def __init__(self, default: int) -> None:
        self._default = default

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        ctx.use(Steps).taken = 0
        return proceed(prompt)

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        if request.aside:
            return proceed(request)
        steps = ctx.use(Steps)
        steps.limit = ctx.settings["agent.max_turns"] or self._default
        if steps.left > 0:
            steps.taken += 1
            return proceed(request)
        from infer.host.text.wording import counted

        ctx.record(nudge(ctx.prompts("step-limit")))
        reply = proceed(request._replace(tools=()))  # small models go on calling whatever they are offered
        reply.pop("tool_calls", None)
        ctx.record(reply)
        raise LimitReached(f"Stopped at the limit of {counted(steps.limit, 'step')}. Raise it with -n.", text_of(reply))


class WholeAnswer(Rule):
    """Some models fall silent after a tool's result. They are asked once more."""

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        reply = proceed(prompt)
        if not text_of(reply).strip() and any(entry["role"] == "tool" for entry in ctx.log.turn()):
            reply = proceed(nudge(ctx.prompts("empty-reply")))
        if reply.get("cut_off"):
            ctx.notify("The answer was cut off at the model's output limit.")
        return reply
