"""What an assistant must know of its user: their language, and what time it is for them."""

from datetime import timedelta

from infer.core.context import Context
from infer.core.messages import Message, nudge
from infer.core.rules import Rule, RunTurn
from infer.host.users.accounts import now_for


class TellTime(Rule):
    """Before each prompt, since the system prompt must not vary."""

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        now = now_for(ctx.user)
        fields = {"now": f"{now:%A} {now.isoformat(timespec='minutes')}", "zone": now.tzinfo}
        ctx.record(nudge(ctx.prompts("time", **fields, tomorrow=now.date() + timedelta(days=1))))
        return proceed(prompt)


def rules(ctx: Context) -> list[Rule]:
    return [TellTime()] if ctx.user.name else []


def prompt(ctx: Context) -> str:
    """A language that is only the user's own gives way to the one that they write in."""
    chosen, own = ctx.settings["language"], ctx.user.details.get("language")
    if own and not (chosen and ctx.settings.source("language") == "a flag"):
        return ctx.prompts("language-default", language=own)
    return ctx.prompts("language", language=chosen) if chosen else ""
