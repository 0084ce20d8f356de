"""A question to the user, and what the model is told when the answer is not yes."""

from infer.core.context import Context
from infer.core.events import Approval, Decision
from infer.core.tools import Result


def ask(ctx: Context, approval: Approval, need: str, remedy: str) -> Decision | Result:
    """The user's yes, or the refusal to return. `need` says what needed approval, and `remedy` how to give it ahead."""
    decision = ctx.approve(approval)
    if decision is None:
        ctx.notify(f"Refused: {need}, and nobody is here to approve it. {remedy}")
        return Result(ctx.prompts("refused_unattended", remedy=remedy), error=True, extra={"refused": "unattended"})
    if not decision.approved:
        return Result(ctx.prompts("refused_by_user"), error=True, extra={"refused": "user"})
    return decision
