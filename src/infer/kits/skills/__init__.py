"""Instructions that people write for one kind of task. The model gets them when they are wanted."""

from infer.core.context import Context
from infer.core.messages import Json, Message
from infer.core.model import Request
from infer.core.rules import Rule, RunTurn, SendRequest

VERBS = ("list", "info", "validate", "load", "unload", "install", "uninstall")


class KeepSkills(Rule):
    """Loads what a prompt asks for, and keeps the text of every loaded skill in the context."""

    def __init__(self) -> None:
        self._is_due = False
        self._rewritten_at = -1

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        switched_on = ctx.settings["agent.skills.load"] or ctx.settings["knowledge_base.skills.auto_match"]
        self._is_due = bool(switched_on) or any("skills" in entry for entry in (prompt, *ctx.log.live))
        self._rewritten_at = ctx.log.rewritten_at
        if self._is_due:
            from infer.kits.skills.loading import with_skills

            prompt = with_skills(ctx, prompt)
        return proceed(prompt)

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        if not request.aside and (self._is_due or self._rewritten_at != ctx.log.rewritten_at):
            from infer.kits.skills.loading import deliver

            deliver(ctx, in_mid_turn=not self._is_due)
            self._is_due, self._rewritten_at = False, ctx.log.rewritten_at
        return proceed(request)


def rules(ctx: Context) -> list[Rule]:
    return [KeepSkills()]


def prefix(ctx: Context, typed: str) -> tuple[str, Json] | None:
    """`/skills a,b PROMPT`. With a verb, or with no prompt, it is the command."""
    match typed.split(maxsplit=2):
        case ["/skills" | "/skill", names, rest] if names not in VERBS:
            return rest, {"skills": names_in(names)}
    return None


def names_in(text: str) -> list[str]:
    return text.replace(",", " ").split()
