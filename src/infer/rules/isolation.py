"""Where the sandbox keeps people apart, its inmate's own approval must not lift it."""

from infer.core.context import Context
from infer.core.rules import Rule, RunCall
from infer.core.tools import Invocation, Result
from infer.host.tools.approvals import refusal, say_refused
from infer.rules.permission.steps import sandbox_fault, step_needed


class StayInside(Rule):
    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        if invocation.tool.name != "bash" or not (step := step_needed(ctx, invocation)):
            return proceed(invocation)
        remedy = "Whoever runs the daemon can set sandbox.network." if step == "network" else ""
        reason = "no sandbox works on this machine" if ctx.use(sandbox_fault) else "commands here stay in the sandbox"
        say_refused(ctx, reason, remedy)
        return refusal(ctx.prompts("refused-by-rule", reason=f"{reason}."), "rule")


def rules(ctx: Context) -> list[Rule]:
    return [StayInside()]
