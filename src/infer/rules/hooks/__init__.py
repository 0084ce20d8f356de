"""The user's reminders and command hooks, which fire at eight points of a turn."""

from infer.core.context import Context, Settings
from infer.core.errors import InferError
from infer.core.messages import Json
from infer.core.rules import Rule
from infer.rules.hooks.commands import Commands
from infer.rules.hooks.points import Points
from infer.rules.hooks.reminders import Reminders


def rules(ctx: Context) -> list[Rule]:
    settings = ctx.settings
    if settings["hooks.hooks"] and not settings.strength("hooks.enabled"):
        ctx.notify(f"The hooks in {settings.source('hooks.hooks')} are off. Add `enabled: true` to run them.")
    reminders = _listed(settings, "reminders", required=("name", "text"))
    hooks = _listed(settings, "hooks", required=("name", "hook", "command"))
    return [Points(Reminders(reminders), Commands(hooks))] if reminders or hooks else []


def _listed(settings: Settings, section: str, required: tuple[str, ...]) -> list[Json]:
    key = f"{section}.{section}"
    entries: list[Json] = settings[key] if settings[f"{section}.enabled"] else []
    for number, entry in enumerate(entries, 1):
        if missing := [field for field in required if not entry[field]]:
            raise InferError(f"{settings.source(key)}: entry {number} of {section} has no `{missing[0]}`. Add one.")
    return entries
