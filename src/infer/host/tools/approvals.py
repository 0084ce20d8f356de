"""Asking leave for a call, and what the model is told when it is not given."""

from fnmatch import fnmatchcase

from infer.core.context import Context, Settings
from infer.core.events import Approval, Decision, Notice
from infer.core.tools import Result
from infer.host.secrets import Secrets


def is_granted_by_name(settings: Settings, tool: str) -> bool:
    return any(fnmatchcase(tool, pattern) for pattern in settings["tools.safety.allow_tools"])


def ask_leave(ctx: Context, approval: Approval, need: str, remedy: str) -> Decision | Result:
    """The user's yes, or else the refusal. `need` says why the call needs leave, and `remedy` how to give it ahead."""
    is_blocked = ctx.settings["tools.safety.approval_behaviour"] == "block"
    decision = None if is_blocked else ctx.approve(approval)
    if decision is None:
        why = "tools.safety.approval_behaviour is block" if is_blocked else "nobody is here to approve it"
        say_refused(ctx, f"{need}, and {why}", remedy)
        return refusal(ctx.prompts("refused-unattended", remedy=remedy), "unattended")
    if not decision.approved:
        prompt = "refused-with-reason" if decision.reason else "refused-by-user"
        return refusal(ctx.prompts(prompt, reason=ctx.use(Secrets).mask(decision.reason)), "user")
    return decision


def say_refused(ctx: Context, reason: str, remedy: str) -> None:
    ctx.front.show(Notice(f"Refused: {reason}. {remedy}".rstrip(), is_refusal=True))


def refusal(text: str, cause: str) -> Result:
    return Result(text, error=True, extra={"refused": cause})
