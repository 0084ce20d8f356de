"""Events as the model and the user read them."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from icalendar import Calendar, Event

from infer.core.errors import ToolError
from infer.kits.calendar.series import values
from infer.kits.calendar.times import period, spoken

MAX_LINE = 200


def line(event: Event, name: str) -> str:
    """On one line, so that a field cannot pass for another event."""
    return " ".join(text(event, name).split())[:MAX_LINE]


def text(event: Event, name: str) -> str:
    return ", ".join(map(str, values(event, name)))


def headline(event: Event, now: datetime) -> str:
    place = f", at {place}" if (place := line(event, "LOCATION")) else ""
    return f"{period(event.start, event.end, now)}: {line(event, 'SUMMARY') or '(no title)'}{place}"


def details(calendar: Calendar, now: datetime) -> str:
    events = sorted(calendar.events, key=lambda event: "RECURRENCE-ID" in event)
    try:
        return "\n".join("".join(f"{name}: {value}\n" for name, value in _fields(e, now) if value) for e in events)
    except (ValueError, AttributeError, TypeError):
        raise ToolError("This event is not valid iCalendar. Open it in a calendar program.") from None


def _fields(event: Event, now: datetime) -> Iterator[tuple[str, object]]:
    for original in values(event, "RECURRENCE-ID"):
        yield "Changed occurrence of", spoken(original.dt, now)
    yield "Summary", line(event, "SUMMARY")
    yield "When", period(event.start, event.end, now)
    for rule in values(event, "RRULE"):
        yield "Repeats", f"{rule.to_ical().decode()} in {event['DTSTART'].params.get('TZID', 'the same zone')}"
    for label, name in (("Also on", "RDATE"), ("Except on", "EXDATE")):
        days = (each.dt for group in values(event, name) for each in group.dts)
        yield label, "; ".join(spoken(day[0] if isinstance(day, tuple) else day, now) for day in days)
    for name in ("Location", "Status", "URL"):
        yield name, text(event, name)
    for name in ("Organizer", "Attendee"):
        yield from ((name, _person(each)) for each in values(event, name))
    yield "Alarms", len(event.walk("VALARM"))
    yield "Description", text(event, "DESCRIPTION").strip().replace("\n", "\n  ")


def _person(person: Any) -> str:
    answer = f" ({answer})" if (answer := str(person.params.get("PARTSTAT", "")).lower()) else ""
    return f"{person.params.get('CN', '')} <{str(person).lower().removeprefix('mailto:')}>{answer}".lstrip()
