"""The eight points, as they lie round a turn, a request and a call."""

import threading
from itertools import takewhile

from infer.core.context import Context
from infer.core.errors import InferError
from infer.core.messages import Message, calls_of, text_of
from infer.core.model import Request
from infer.core.rules import Rule, RunCall, RunTurn, SendRequest
from infer.core.tools import Invocation, Result
from infer.host.tools.approvals import refusal
from infer.rules.hooks.commands import Commands
from infer.rules.hooks.moment import Moment
from infer.rules.hooks.reminders import Reminders
from infer.rules.steps import Steps


class Points(Rule):
    def __init__(self, reminders: Reminders, commands: Commands) -> None:
        self._reminders, self._commands = reminders, commands
        self._one_at_a_time = threading.Lock()
        self._is_subagent = False
        self._prompt: Message | None = None  # until the turn's first request
        self._step = 0

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        self._is_subagent = bool((ctx.log.live or [prompt])[0].get("delegated"))
        if self._is_subagent:
            return proceed(prompt)
        self._prompt = prompt
        try:
            answer = self._after_last_reminder(ctx, proceed(prompt), proceed)
        except InferError as error:
            self._announce(ctx, "post_session", error=str(error))
            raise
        self._announce(ctx, "post_session", answer=text_of(answer))
        return answer

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        if request.aside:
            return proceed(request)
        self._step = 1 + sum(entry["role"] == "assistant" for entry in ctx.log.live)
        if self._is_subagent:
            return proceed(request)
        prompt, self._prompt = self._prompt, None
        if prompt:
            self._announce(ctx, "pre_session", prompt=text_of(prompt))
        if queued := _queued(ctx):
            self._announce(ctx, "pre_queue_drain", messages=queued)
            self._announce(ctx, "post_queue_drain", messages=queued)
        self._announce(ctx, "pre_stream")
        if reminder := self._reminders.take(ctx):
            ctx.record(reminder)
        reply = proceed(request)
        self._announce(ctx, "post_stream", reply=text_of(reply), calls=[call.name for call in calls_of(reply)])
        return reply

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        call = {"tool": invocation.tool.name, "arguments": invocation.arguments}
        if refusals := self._reach(ctx, "pre_tool", **call):
            return refusal(ctx.prompts("refused-by-hook", reason=refusals[0]), "rule")
        result = proceed(invocation)
        if "refused" in (result.extra or {}):
            return result
        failures = self._reach(ctx, "post_tool", **call, result=result.text, error=result.error)
        return result._replace(text="\n\n".join([result.text, *failures]))

    def _after_last_reminder(self, ctx: Context, answer: Message, proceed: RunTurn) -> Message:
        """A reminder at the end gives the model one more round, if it has a step left."""
        moment = Moment("post_session", self._step, ctx.use(Steps).left, {})
        reminder = moment.steps_left > 0 and self._reminders.queue(ctx, moment) and self._reminders.take(ctx)
        reply = proceed(reminder) if reminder else answer
        return reply if text_of(reply).strip() else answer

    def _announce(self, ctx: Context, point: str, **details: object) -> None:
        for failure in self._reach(ctx, point, **details):
            ctx.notify(failure)

    def _reach(self, ctx: Context, point: str, **details: object) -> list[str]:
        """The failures of the hooks there."""
        moment = Moment(point, self._step, ctx.use(Steps).left, details)
        with self._one_at_a_time:
            if point != "post_session":
                self._reminders.queue(ctx, moment)
            return self._commands.run(ctx, moment)


def _queued(ctx: Context) -> list[str]:
    """What the user has sent since the model last spoke."""
    unseen = takewhile(lambda entry: entry["role"] != "assistant", reversed(ctx.log.live))
    return [text_of(entry) for entry in unseen if entry.get("steer")][::-1]
