"""How a turn has gone so far. A small model says that it is done whatever happened, so this is the judge."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from infer.core.context import Context
from infer.core.errors import LimitReached
from infer.core.messages import Call, text_of
from infer.rules.code_blocks.snapshot import LEFT_EMPTY, UNCHANGED, Snapshot
from infer.rules.code_blocks.task import command_in, task_of
from infer.rules.code_blocks.transcript import with_calls

MAX_FAILURES = 4
FILE_NAME = re.compile(r"(?<![\w/~])\w[\w./-]*\.(?:csv|gz|json|md|py|sh|txt|zip)\b")
NETWORK_ADVICE = 'escalate: "network"'


class Step(NamedTuple):
    call: Call
    said: str
    has_failed: bool


def steps_of(ctx: Context) -> list[Step]:
    """The turn's commands and writes."""
    results = ((call, result) for result, call in with_calls(ctx.log.turn()) if call and call.name != "read")
    return [Step(call, text_of(result), bool(result.get("error"))) for call, result in results]


def stop_if_stuck(steps: list[Step]) -> None:
    if sum(step.has_failed for step in steps[-MAX_FAILURES:]) == MAX_FAILURES:
        raise LimitReached(f"Stopped, as the last {MAX_FAILURES} steps failed. Try a smaller task, or a larger model.")


def as_next(steps: list[Step], call: Call) -> Call | None:
    """The same call again is a report that quotes it, or a second try, with the network if that was advised."""
    if not steps or not call.arguments.items() <= steps[-1].call.arguments.items():
        return call
    if not steps[-1].has_failed:
        return None
    return Call.of(call.name, **call.arguments, escalate="network") if NETWORK_ADVICE in steps[-1].said else call


def due_check(ctx: Context) -> Call | None:
    """The command that the task speaks of, once a file is written. Asked to run it, the model makes its output up."""
    steps, command = steps_of(ctx), command_in(task_of(ctx))
    is_due = command and steps and steps[-1].call.name == "write" and not steps[-1].has_failed
    return Call.of("bash", command=command) if is_due else None


def advice_on(ctx: Context) -> str:
    """Why the model should go on; empty if its task may be done. A mere doubt is raised once."""
    if not (steps := steps_of(ctx)):
        return ctx.prompts("blocks-nothing-done")
    if steps[-1].has_failed:
        return ctx.prompts("blocks-still-failing")
    raised = {text_of(entry) for entry in ctx.log.turn() if entry.get("hidden")}
    return next((doubt for doubt in _doubts(ctx, steps) if doubt not in raised), "")


def _doubts(ctx: Context, steps: list[Step]) -> Iterator[str]:
    if LEFT_EMPTY in steps[-1].said:
        yield ctx.prompts("blocks-left-empty")
    latest = {step.call.arguments.get("command", ""): step for step in steps}
    if failed := [command for command, step in latest.items() if command and step.has_failed]:
        yield ctx.prompts("blocks-failed-earlier", command=failed[-1])
    snapshot, task = Snapshot(ctx), task_of(ctx)
    for path in FILE_NAME.findall(task) if snapshot.is_whole else ():
        if not snapshot.named_in(path) and not any(path in step.said for step in steps):
            yield ctx.prompts("blocks-missing", path=path)
    if all(UNCHANGED in step.said for step in steps) and not any("git " in command for command in latest):
        yield ctx.prompts("blocks-unchanged")
