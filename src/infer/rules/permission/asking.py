"""Acting on a verdict: the call is run, refused, or put to the user."""

import json

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.events import Approval, Decision
from infer.core.rules import RunCall
from infer.core.tools import Effect, Invocation, Result
from infer.host.bash.risk import risk_of, risk_of_typing
from infer.host.secrets import Secrets
from infer.host.text.wording import shortened
from infer.host.tools.approvals import ask_leave, refusal, say_refused
from infer.rules.permission.panes import TYPING
from infer.rules.permission.policy import WRITES, Always, Verdict
from infer.rules.permission.remembered import Grants
from infer.rules.permission.steps import step_needed
from infer.rules.permission.verdict import consult, judge

COMMAND_TOOLS = ("bash", "pane_run")


def run_if_permitted(ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
    verdict = judge(ctx, invocation)
    if verdict.answer == "denied":
        return _deny(ctx, invocation, verdict)
    if verdict.answer == "allowed":
        return _run(ctx, invocation, proceed)
    try:
        approval = _approval(ctx, invocation, verdict)
    except ToolError as error:
        return Result(str(error), error=True)
    answer = ask_leave(ctx, approval, f"{_subject(invocation)} {verdict.reason}", verdict.remedy)
    return answer if isinstance(answer, Result) else _run_approved(ctx, invocation, verdict, answer, proceed)


def _run_approved(
    ctx: Context, invocation: Invocation, verdict: Verdict, decision: Decision, proceed: RunCall
) -> Result:
    approved, tool = invocation, invocation.tool
    if decision.arguments is not None:
        approved = invocation._replace(arguments=tool.check(decision.arguments, tool.parameters))
    if (latest := judge(ctx, approved)).answer == "denied":  # by an edit, or by a change of mode meanwhile
        return _deny(ctx, approved, latest)
    if approved.arguments != invocation.arguments:
        result = _run(ctx, approved, proceed)
        edited = ctx.use(Secrets).mask(json.dumps(approved.arguments, ensure_ascii=False))
        text = f"{ctx.prompts('call-edited', arguments=edited)}\n{result.text}"
        return result._replace(text=text, extra={"edited": edited} | (result.extra or {}))
    if decision.always and verdict.always:
        _remember(ctx, verdict.always)
    return _run(ctx, invocation, proceed)


def _run(ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
    _, tool, arguments = invocation
    source = tool.name if tool.effects & Effect.OUTSIDE else ""
    if tool.name == "bash":
        source = "a command with network" if "escalate" in arguments else ""
        if step := step_needed(ctx, invocation):
            invocation = invocation._replace(arguments=arguments | {"escalate": step})
    result = proceed(invocation)
    return result._replace(extra={"outside": source} | (result.extra or {})) if source else result


def _approval(ctx: Context, invocation: Invocation, verdict: Verdict) -> Approval:
    call, tool, arguments = invocation
    approval = Approval(verdict.question, call, always=str(verdict.always or ""))
    if tool.name in COMMAND_TOOLS:
        return approval._replace(preview=arguments["command"], risk=risk_of(arguments["command"]))
    if tool.name in TYPING:
        approval = approval._replace(risk=risk_of_typing(arguments.get("text", "")))
    if tool.preview:
        return approval._replace(preview=consult(ctx, tool.preview, arguments))
    return approval._replace(preview="\n".join(f"{name}: {value}" for name, value in arguments.items()))


def _remember(ctx: Context, always: Always) -> None:
    grants = ctx.use(Grants)
    if always.step == WRITES:
        grants.writes = True
        return
    try:
        grants.remembered.add(*always)
    except OSError as error:
        ctx.notify(f"Approved for this once: cannot write {grants.remembered.path} ({error.strerror}).")
    else:
        ctx.notify(f"Remembered. To revoke it, delete its line from {grants.remembered.path}.")


def _deny(ctx: Context, invocation: Invocation, verdict: Verdict) -> Result:
    say_refused(ctx, f"{_subject(invocation)} {verdict.reason}", verdict.remedy)
    return refusal(ctx.prompts("refused-by-rule", reason=f"it {verdict.reason}. {verdict.remedy}".rstrip()), "rule")


def _subject(invocation: Invocation) -> str:
    if invocation.tool.name not in COMMAND_TOOLS:
        return f"`{invocation.tool.name}`"
    line = " ↵ ".join(invocation.arguments["command"].splitlines())
    return f"`{shortened(line, 200)}`"
