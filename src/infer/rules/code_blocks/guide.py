"""Takes a small model through a task: carries out its blocks, tells it what they did, and has it go on."""

from collections.abc import Iterable

from infer.core.context import Context
from infer.core.messages import Call, Message, nudge, text_of
from infer.core.model import Request
from infer.core.rules import Rule, RunCall, RunTurn, SendRequest
from infer.core.tools import Invocation, Result
from infer.rules.code_blocks.blocks import blocks_in
from infer.rules.code_blocks.meaning import Fragment, meaning_of
from infer.rules.code_blocks.read_ahead import ReadAhead
from infer.rules.code_blocks.snapshot import Snapshot
from infer.rules.code_blocks.steps import advice_on, as_next, due_check, steps_of, stop_if_stuck
from infer.rules.code_blocks.task import is_question, task_of
from infer.rules.code_blocks.transcript import retold

MAX_NUDGES = 3


class Guide(Rule):
    def __init__(self, is_watched: bool) -> None:
        self._is_watched = is_watched  # then the user says whether to go on
        self._read_ahead = ReadAhead()
        self._written: list[str] = []  # by the last command
        self._fragment: Fragment | None = None  # in the last reply

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        answer = proceed(prompt)
        for _ in range(MAX_NUDGES):
            if not (advice := self._advice(ctx)):
                break
            taken, reply = len(steps_of(ctx)), proceed(nudge(advice))
            answer = reply if len(steps_of(ctx)) > taken else answer  # or the doubt was needless
        return answer

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        if request.aside:
            return proceed(request)
        stop_if_stuck(steps_of(ctx))
        written, self._written, self._fragment = self._written, [], None
        self._read_ahead.before_step(ctx, written)
        system = "\n\n".join(filter(None, [ctx.prompts("blocks"), request.system]))
        reply = proceed(request._replace(system=system, messages=retold(ctx, request.messages), tools=()))
        return self._with_calls(ctx, reply) if request.tools else reply

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        if invocation.tool.name != "bash":
            return proceed(invocation)
        before = Snapshot(ctx)
        result = proceed(invocation)
        self._written, report = Snapshot(ctx).changes_since(before)
        return result._replace(text=f"{result.text}\n{report}".rstrip())

    def _advice(self, ctx: Context) -> str:
        if self._is_watched or ctx.mode == "plan" or is_question(task_of(ctx)):
            return ""
        if any("refused" in entry for entry in ctx.log.turn()):
            return ""
        if self._fragment:
            return ctx.prompts("blocks-fragment", **self._fragment._asdict())
        return advice_on(ctx)

    def _with_calls(self, ctx: Context, reply: Message) -> Message:
        """Files are written up to the first command. What follows that was written without knowing its result."""
        calls: dict[str, Call] = {}  # by path, as a later version of a file replaces an earlier one
        last = None
        for block in blocks_in(text_of(reply)):
            meaning = meaning_of(ctx, block, runs_scripts=not self._is_watched)
            if isinstance(meaning, Fragment):
                self._fragment = meaning
            elif meaning and (call := as_next(steps_of(ctx), meaning)):
                path = call.arguments.get("path", "")
                calls.pop(path, None)  # the one that may be cut off must come last
                calls[path], last = call, block
                if call.name == "bash":
                    break
        if not last:
            check = None if self._is_watched or self._fragment else due_check(ctx)
            if not check or reply.get("cut_off"):
                return reply
            return _making(reply, f"```bash\n{check.arguments['command']}\n```", [check])
        if last.is_closed:
            reply.pop("cut_off", None)
        return _making(reply, text_of(reply)[: last.end].rstrip(), calls.values())


def _making(reply: Message, text: str, calls: Iterable[Call]) -> Message:
    return reply | {"content": text, "as_written": text, "tool_calls": [call.as_json() for call in calls]}
