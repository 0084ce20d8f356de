"""The agent: ask the model, run what it calls, and repeat until it stops."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from infer.core.context import Context
from infer.core.errors import LimitReached, ToolError, describe
from infer.core.events import CallStarted
from infer.core.log import interrupted
from infer.core.messages import Call, Message, calls_of
from infer.core.model import Request
from infer.core.tools import CHANGES, Invocation, Result

CUT_OFF = "Not run: your reply reached the output limit inside this call. Do the work in smaller calls."


def run_turn(ctx: Context, prompt: Message) -> Message:
    """The model's last reply to `prompt`."""
    _close_calls(ctx)  # left open by a process that was killed
    try:
        return ctx.through_rules("around_turn", partial(_run_steps, ctx), prompt)
    finally:
        _close_calls(ctx)


def run_call(ctx: Context, call: Call) -> Result:
    """What the model gets for a call. A tool's failure is a result too."""
    ctx.cancel.check()
    ctx.front.show(CallStarted(call))
    try:
        tool = ctx.tools.find(call.name)
        invocation = Invocation(call, tool, tool.check(call.arguments, tool.parameters))
        return ctx.through_rules("around_call", partial(_invoke, ctx), invocation)
    except ToolError as error:
        return Result(str(error), error=True)


def _run_steps(ctx: Context, prompt: Message) -> Message:
    if not prompt.get("logged"):  # as it is when a turn goes on after a crash
        ctx.record(prompt)
    while True:
        while ctx.inbox:
            ctx.record(ctx.inbox.popleft())
        ctx.cancel.check()
        reply = ctx.send(Request(ctx.system, ctx.log.context, ctx.tools.offered(ctx.log.kits)))
        ctx.record(reply)
        calls = calls_of(reply)
        if not calls and not ctx.inbox:
            return reply
        cut_off = calls.pop() if calls and reply.get("cut_off") else None
        for call, result in _run_calls(ctx, calls):
            ctx.record(result.as_message(call))
        if cut_off:
            ctx.record(Result(CUT_OFF, error=True).as_message(cut_off))


def _run_calls(ctx: Context, calls: list[Call]) -> Iterator[tuple[Call, Result]]:
    """Results in the calls' order. Neighbours that change nothing run together."""
    for harmless, group in groupby(calls, key=partial(_changes_nothing, ctx)):
        batch = list(group)
        if not harmless or len(batch) == 1:
            yield from ((call, run_call(ctx, call)) for call in batch)
            continue
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(max(ctx.settings["agent.max_concurrent_tools"], 1)) as pool:
            try:
                yield from zip(batch, pool.map(partial(run_call, ctx), batch), strict=True)
            except BaseException:
                ctx.cancel.set()  # the pool waits for its threads
                raise


def _changes_nothing(ctx: Context, call: Call) -> bool:
    try:
        return not ctx.tools.find(call.name).effects & CHANGES
    except ToolError:
        return False


def _invoke(ctx: Context, invocation: Invocation) -> Result:
    try:
        return invocation.tool.run(ctx, invocation.arguments)
    except LimitReached:
        raise
    except Exception as error:
        return Result(describe(error), error=True)


def _close_calls(ctx: Context) -> None:
    for call in list(ctx.log.unanswered):
        ctx.record(interrupted(call))
