"""The user's schedules."""

from infer.app.chat import Chat
from infer.core.errors import UsageError
from infer.host.schedules.planner import COLUMNS, Planner
from infer.host.terminal.tables import table


def schedules(chat: Chat, text: str) -> str:
    planner = Planner(chat.ctx.settings)
    match text.split(maxsplit=1):
        case [] | ["list"]:
            rows = [planner.facts(each) for each in planner.all()]
            return table(rows, COLUMNS) if rows else "You have no schedules."
        case ["show", name]:
            return planner.details(name)
        case ["remove", name]:
            return planner.remove(name)
        case ["enable" | "disable" as verb, name]:
            return planner.switch(name, verb == "enable")
    raise UsageError("Usage: /schedules [show ID | remove ID | enable ID | disable ID]")
