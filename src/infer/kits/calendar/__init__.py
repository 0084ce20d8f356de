"""The user's calendars. The libraries are an extra and slow to import, so each call loads what it needs."""

from typing import TYPE_CHECKING, Annotated, Literal

from infer.core.context import Context
from infer.core.tools import Effect, Result, tool
from infer.host import extras
from infer.kits.planned import Plan, planned_tool

if TYPE_CHECKING:
    from infer.kits.calendar.agenda import Agenda

Start = Annotated[str, "2030-01-31T14:00 in the user's zone, or a date for all day"]
End = Annotated[str, "for all day, the date after the last day"]
Which = Annotated[str, "the start of one occurrence of a series; without it, the whole series"]


def _agenda(ctx: Context) -> "Agenda":
    extras.require("calendar", "The calendar")
    from infer.kits.calendar.agenda import Agenda

    return Agenda(ctx)


@tool(Effect.READS)
def cal_events(
    ctx: Context,
    start_date: Annotated[str, "YYYY-MM-DD, default today"] = "",
    end_date: Annotated[str, "the last day, default 30 days on"] = "",
    search: str = "",
    calendar: Annotated[str, "default all"] = "",
    limit: int = 50,
) -> Result:
    """What is on the user's calendar: the events today, tomorrow or on any days."""
    return _agenda(ctx).events(calendar, start_date, end_date, search, limit)


@tool(Effect.READS)
def cal_list(ctx: Context) -> Result:
    """The names of the user's calendars, without events."""
    return _agenda(ctx).calendars()


@tool(Effect.READS)
def cal_event(ctx: Context, path: str) -> Result:
    """All details of an event, by a path from cal_events."""
    return _agenda(ctx).event(path)


@planned_tool
def cal_create_event(
    ctx: Context, calendar: str, summary: str, start: Start, end: End, location: str = "", description: str = ""
) -> Plan:
    """Add an event."""
    return _agenda(ctx).creation(calendar, start, end, summary=summary, location=location, description=description)


@planned_tool
def cal_update_event(
    ctx: Context,
    path: str,
    occurrence: Which = "",
    summary: str = "",
    start: Start = "",
    end: End = "",
    location: str = "",
    description: str = "",
    clear: list[Literal["location", "description"]] | None = None,
) -> Plan:
    """Change the given fields of an event. A new start alone keeps the length."""
    texts = {"summary": summary, "location": location, "description": description}
    return _agenda(ctx).update(path, occurrence, start, end, clear or (), **texts)


@planned_tool
def cal_delete_event(ctx: Context, path: str, occurrence: Which = "") -> Plan:
    """Delete an event."""
    return _agenda(ctx).deletion(path, occurrence)
