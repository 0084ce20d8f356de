"""Takes a small model through a task: carries out its blocks, tells it what they did, and has it go on."""

from infer.core.context import Context
from infer.core.messages import Call, Message, nudge, text_of
from infer.core.model import Request
from infer.core.rules import Rule, RunCall, RunTurn, SendRequest
from infer.core.tools import Invocation, Result
from infer.rules.code_blocks.blocks import blocks_in
from infer.rules.code_blocks.folder import Folder
from infer.rules.code_blocks.meaning import Fragment, meaning_of
from infer.rules.code_blocks.read_ahead import ReadAhead
from infer.rules.code_blocks.transcript import retold

MAX_NUDGES = 3


class Guide(Rule):
    def __init__(self, is_watched: bool) -> None:
        self._is_watched = is_watched
        self._read_ahead = ReadAhead()
        self._changed: list[str] = []  # by the last command
        self._last: tuple[Call, Result] | None = None  # the turn's latest command or write
        self._fragment: Fragment | None = None  # in the latest reply

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        if not prompt.get("hidden"):
            self._last = None
        answer = proceed(prompt)
        for _ in range(0 if self._is_watched or ctx.mode == "plan" else MAX_NUDGES):
            if not (advice := self._advice(ctx)):
                break
            answer = proceed(nudge(advice))
        return answer

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        if request.aside:
            return proceed(request)
        changed, self._changed, self._fragment = self._changed, [], None
        self._read_ahead.before_step(ctx, changed)
        system = "\n\n".join(filter(None, [ctx.prompts("blocks"), request.system]))
        reply = proceed(request._replace(system=system, messages=retold(request.messages, ctx.prompts), tools=()))
        return self._with_calls(ctx, reply) if request.tools else reply

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        if invocation.tool.name == "read":
            return proceed(invocation)
        before = Folder(ctx) if invocation.tool.name == "bash" else None
        result = proceed(invocation)
        if before:
            self._changed, report = Folder(ctx).changes_since(before)
            result = result._replace(text=f"{result.text}\n{report}".rstrip())
        self._last = invocation.call, result
        return result

    def _advice(self, ctx: Context) -> str:
        """Why the model should go on; empty if its task may be done."""
        if self._fragment:
            return ctx.prompts("blocks-fragment", **self._fragment._asdict())
        if not self._last:
            return ctx.prompts("blocks-nothing-done")
        return ctx.prompts("blocks-still-failing") if self._last[1].error else ""

    def _with_calls(self, ctx: Context, reply: Message) -> Message:
        """Files are written up to the first command. What follows that was written without knowing its result."""
        calls: dict[str, Call] = {}
        last = None
        for block in blocks_in(text_of(reply)):
            meaning = meaning_of(ctx, block)
            if isinstance(meaning, Fragment):
                self._fragment = meaning
            elif meaning and not self._is_recap(meaning):
                calls[meaning.arguments.get("path", "")], last = meaning, block
                if block.is_command:
                    break
        if not last:
            return reply
        if last.is_closed:
            reply.pop("cut_off", None)
        text = text_of(reply)[: last.end].rstrip()
        return reply | {"content": text, "as_written": text, "tool_calls": [call.as_json() for call in calls.values()]}

    def _is_recap(self, call: Call) -> bool:
        """A report may quote the command that has just succeeded."""
        return bool(self._last and not self._last[1].error and self._last[0].raw_arguments == call.raw_arguments)
