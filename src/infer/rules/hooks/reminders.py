"""Reminders wait for the next request, so that none comes between a call and its result."""

from infer.core.context import Context
from infer.core.messages import Json, Message, nudge
from infer.rules.hooks.moment import Moment

NEEDED_KITS = {"memory-consult": "memory"}


class Reminders:
    def __init__(self, reminders: list[Json]) -> None:
        self._reminders = reminders
        self._waiting: list[Json] = []

    def queue(self, ctx: Context, moment: Moment) -> bool:
        """Whether any was due."""
        given = {name for entry in ctx.log.live for name in entry.get("reminders", ())}
        due = [
            reminder
            for reminder in self._reminders
            if moment.suits(reminder, has_fired=reminder["name"] in given) and _makes_sense(ctx, reminder)
        ]
        self._waiting += [reminder for reminder in due if reminder not in self._waiting]
        return bool(due)

    def take(self, ctx: Context) -> Message | None:
        """All that are waiting, as one message."""
        waiting, self._waiting = self._waiting, []
        blocks = [ctx.prompts("reminder", text=_untagged(reminder["text"])) for reminder in waiting]
        return nudge("\n".join(blocks)) | {"reminders": [each["name"] for each in waiting]} if waiting else None


def _makes_sense(ctx: Context, reminder: Json) -> bool:
    return reminder["name"] not in NEEDED_KITS or NEEDED_KITS[reminder["name"]] in ctx.tools.kits


def _untagged(text: str) -> str:
    """inference-gateway's files have the tags in the text."""
    return text.strip().removeprefix("<system-reminder>").removesuffix("</system-reminder>").strip()
