"""The rule that decides whether a call runs."""

from infer.core.context import Context
from infer.core.rules import Rule, RunCall
from infer.core.tools import Invocation, Result
from infer.rules.permission.steps import step_needed


class Permission(Rule):
    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        if invocation.tool.name != "bash" or not (step := step_needed(ctx, invocation)):
            return proceed(invocation)
        from infer.rules.permission.escalation import Escalation

        return Escalation(ctx, invocation, step).run(proceed)
