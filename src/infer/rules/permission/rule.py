"""The rule that decides whether a call runs."""

from infer.core.context import Context, Settings
from infer.core.messages import Message
from infer.core.model import Request
from infer.core.rules import Rule, RunCall, SendRequest
from infer.core.tools import Invocation, Result

RESTRICTIONS = ("tools.bash.mode.all.deny", "tools.bash.mode.auto.deny", "tools.bash.require_approval")


def starting_mode(settings: Settings, default: str) -> str:
    by_approval = {True: "standard", False: "auto", None: default}[settings["tools.safety.require_approval"]]
    return settings["agent.mode"] or by_approval


class Permission(Rule):
    def __init__(self) -> None:
        self._first_mode = ""

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        if request.aside:
            return proceed(request)
        self._first_mode = self._first_mode or ctx.mode
        assumed = self._first_mode if self._first_mode != "plan" else ""
        told = next((each["mode"] for each in reversed(ctx.log.context) if "mode" in each), assumed)
        if told == ctx.mode != "plan":
            return proceed(request)
        from infer.rules.permission import modes

        return modes.standing_plan(ctx) or proceed(request if told == ctx.mode else modes.announce(ctx, request))

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        if _is_routine(ctx, invocation):
            return proceed(invocation)
        from infer.rules.permission.asking import run_if_permitted

        return run_if_permitted(ctx, invocation, proceed)


def _is_routine(ctx: Context, invocation: Invocation) -> bool:
    """A confined command in auto mode, with no setting that bears on it: the policy need not even be imported."""
    from infer.rules.permission.steps import step_needed

    settings = ctx.settings
    return (
        invocation.tool.name == "bash"
        and ctx.mode == "auto"
        and "escalate" not in invocation.arguments
        and ".*" in settings["tools.bash.mode.auto.allow"]
        and not any(settings[key] for key in RESTRICTIONS)
        and not step_needed(ctx, invocation)
    )
