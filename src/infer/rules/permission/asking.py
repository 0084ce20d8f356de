"""Acting on a verdict: the question to the user, and what the model is told when the answer is not yes."""

import json

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.events import Approval
from infer.core.rules import RunCall
from infer.core.tools import Effect, Invocation, Result
from infer.host.bash.risk import risk_of, risk_of_typing
from infer.host.secrets import Secrets
from infer.rules.permission.panes import TYPING
from infer.rules.permission.policy import WRITES, Always, Verdict
from infer.rules.permission.remembered import Grants
from infer.rules.permission.steps import step_needed
from infer.rules.permission.verdict import judge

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
        return Result(ctx.use(Secrets).mask(str(error)), error=True)
    is_blocked = ctx.settings["tools.safety.approval_behaviour"] == "block"
    if (decision := None if is_blocked else ctx.approve(approval)) is None:
        why = "tools.safety.approval_behaviour is block" if is_blocked else "nobody is here to approve it"
        ctx.notify(f"Refused: {_subject(invocation)} {verdict.reason}, and {why}. {verdict.remedy}")
        return _refusal(ctx.prompts("refused-unattended", remedy=verdict.remedy), "unattended")
    if not decision.approved:
        prompt = "refused-with-reason" if decision.reason else "refused-by-user"
        return _refusal(ctx.prompts(prompt, reason=ctx.use(Secrets).mask(decision.reason)), "user")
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
        return approval._replace(preview=tool.preview(ctx, arguments))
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
    ctx.notify(f"Refused: {_subject(invocation)} {verdict.reason}. {verdict.remedy}".rstrip())
    return _refusal(ctx.prompts("refused-by-rule", reason=f"it {verdict.reason}. {verdict.remedy}".rstrip()), "rule")


def _refusal(text: str, cause: str) -> Result:
    return Result(text, error=True, extra={"refused": cause})


def _subject(invocation: Invocation) -> str:
    if invocation.tool.name not in COMMAND_TOOLS:
        return f"`{invocation.tool.name}`"
    line = " ↵ ".join(invocation.arguments["command"].splitlines())
    return f"`{line[:200]}{'…' * (len(line) > 200)}`"
