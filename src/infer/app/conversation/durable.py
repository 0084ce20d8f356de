"""A turn that may be asked for again after a crash, and then goes on from its log."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

from infer.app.agent import Agent
from infer.core.cancel import Cancel
from infer.core.context import Context
from infer.core.log import INTERRUPTED, Log, interrupted, is_prompt
from infer.core.loop import run_call
from infer.core.messages import Message, calls_of, note, text_of
from infer.core.model import Request
from infer.core.rules import Rule, RunCall, SendRequest
from infer.core.tools import Invocation, Result

ONLY_WAITS = ("ask_user",)  # a question that was cut off is still open


def run_once(agent: Agent, prompt: Message, job_id: str, stop: Cancel | None = None) -> Message:
    """The last reply of the job's turn, which is begun, continued or only looked up. `stop` cancels it."""
    ctx = agent.ctx
    if turn := turn_of(ctx.log, job_id):
        agent.conversation.seize()  # from a daemon that was taken for dead
        with agent.holding_log():
            turn = turn_of(ctx.log, job_id)
    if answer := _answer_in(turn):
        return answer
    with _journal(ctx, stop or Cancel()):
        is_latest = bool(turn) and turn[0] is ctx.log.turn()[0]
        if is_latest:
            with agent.holding_log():
                _settle_calls(ctx)
        reply = agent.run(turn[0] | {"logged": True} if is_latest else prompt | {"job": job_id})
    if text_of(reply) != text_of(ctx.log.context[-1]):  # a rule has reshaped it
        with agent.holding_log():
            ctx.record(note("answer", answer=text_of(reply)))
    return reply


def turn_of(log: Log, job_id: str) -> list[Message]:
    """The job's prompt and what followed it, up to the next prompt. Empty if it has not begun."""
    for index in range(len(log.live) - 1, -1, -1):
        if log.live[index].get("job") == job_id:
            return [log.live[index], *takewhile(lambda entry: not is_prompt(entry), log.live[index + 1 :])]
    return []


class Journal(Rule):
    """The innermost rule, so that the log tells a call that began from one that was waiting for approval."""

    def __init__(self, stop: Cancel) -> None:
        self._stop = stop

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        self._stop.check()  # the start of a turn clears the conversation's own token
        return proceed(request)

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        if invocation.tool.name not in ONLY_WAITS:
            ctx.record(note("started", call=invocation.call.id))
        return proceed(invocation)


@contextmanager
def _journal(ctx: Context, stop: Cancel) -> Iterator[None]:
    rules, ctx.rules = ctx.rules, [*ctx.rules, Journal(stop)]
    try:
        with stop.on(ctx.cancel.set):
            yield
    finally:
        ctx.rules = rules


def _answer_in(turn: list[Message]) -> Message | None:
    for entry in reversed(turn):
        if entry.get("note") == "answer":
            return {"role": "assistant", "content": entry["answer"]}
        if entry["role"] != "system":
            return entry if entry["role"] == "assistant" and not calls_of(entry) else None
    return None


def _settle_calls(ctx: Context) -> None:
    """Of the latest reply's open calls, report those that began and run the others."""
    log = ctx.log
    since_reply = list(takewhile(lambda at: log.entries[at]["role"] != "assistant", reversed(log.live_indexes())))
    started = {log.entries[at]["call"] for at in since_reply if log.entries[at].get("note") == "started"}
    closed = list(takewhile(lambda at: log.entries[at].get("content") == INTERRUPTED, since_reply))
    if closed:  # by a daemon that left in good order, whether or not they had begun
        ctx.record(log.rewind_note(closed[-1]))
    for call in list(log.unanswered):
        ctx.record(interrupted(call) if call.id in started else run_call(ctx, call).as_message(call))
