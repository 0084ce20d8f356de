"""Whether a call is allowed, needs a question or is denied, as things stand."""

from collections.abc import Callable

from infer.core.context import Context, Settings
from infer.core.errors import InferError, ToolError
from infer.core.messages import Json
from infer.core.tools import Invocation
from infer.host.bash.risk import risk_of
from infer.host.secrets import Secrets
from infer.rules.permission.commands import judge_command
from infer.rules.permission.panes import TYPING, judge_pane_command, judge_typing
from infer.rules.permission.policy import Policy, Verdict
from infer.rules.permission.remembered import Grants, Remembered
from infer.rules.permission.steps import sandbox_fault, step_needed
from infer.rules.permission.tools import follows_link, judge_tool


def judge(ctx: Context, invocation: Invocation) -> Verdict:
    _, tool, arguments = invocation
    grants = ctx.use(Grants)
    policy = Policy(ctx.settings, ctx.mode, grants.remembered.grants(), grants.writes, ctx.log.outside)
    if tool.name == "bash":
        fault = ctx.use(sandbox_fault) if ctx.settings["sandbox.enabled"] else ""
        return judge_command(policy, arguments["command"], step_needed(ctx, invocation), "escalate" in arguments, fault)
    if tool.name == "pane_run":
        return judge_pane_command(policy, arguments["command"])
    if tool.name in TYPING:
        return judge_typing(policy, tool.name, arguments.get("text", ""))
    own = ctx.tools.kits.get("own")
    return judge_tool(
        policy,
        tool,
        is_own=bool(own and tool.name in own.tools),
        follows_link=follows_link(invocation, ctx.log.live),
        insistence=consult(ctx, tool.insists, arguments) if tool.insists else "",
    )


def consult(ctx: Context, question: Callable[[Context, Json], str], arguments: Json) -> str:
    """What a tool says of a call that has not run. A failure here is the call's, and the turn goes on."""
    try:
        return question(ctx, arguments)
    except InferError as error:
        raise ToolError(ctx.use(Secrets).mask(str(error))) from None


def explain(settings: Settings, line: str, mode: str) -> str:
    """What would become of a command line that stays in the sandbox."""
    verdict = judge_command(Policy(settings, mode, Remembered(settings).grants()), line)
    return f"{verdict.answer}: it {verdict.reason} (risk: {risk_of(line)})"
