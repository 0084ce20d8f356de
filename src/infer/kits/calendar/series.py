"""From iCalendar text to the occurrences within a span."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from typing import Any

import recurring_ical_events
from icalendar import Calendar, Component, Event

from infer.core.errors import ToolError
from infer.kits.calendar.zones import use_own_zones

MAX_CALLS = 1_000_000  # about a second; a daily event since 1970 takes a tenth of that


def parse(text: str | bytes) -> Calendar:
    with _guarded():
        calendar = Calendar.from_ical(text)
        if not isinstance(calendar, Calendar):
            raise ToolError("It is not an iCalendar file.")
        use_own_zones(calendar)
    return calendar


def series_in(calendar: Calendar) -> list[list[Event]]:
    """Each event together with its changed occurrences."""
    by_uid: dict[object, list[Event]] = {}
    for event in calendar.events:
        # Some feeds give many events one UID, and only a recurring event has a reason to share it.
        by_uid.setdefault(str(event.get("UID")) if repeats(event) else id(event), []).append(event)
    return list(by_uid.values())


def repeats(event: Component) -> bool:
    return any(name in event for name in ("RRULE", "RDATE", "RECURRENCE-ID"))


def occurrences(calendar: Calendar, series: list[Event], start: datetime, end: datetime) -> list[Event]:
    alone = Calendar(calendar)
    alone.subcomponents = list(series)
    with _guarded(), _bounded():
        found: list[Any] = recurring_ical_events.of(alone).between(start, end)
    return [event for event in found if str(event.get("STATUS")).upper() != "CANCELLED"]


def values(event: Component, name: str) -> list[Any]:
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


@contextmanager
def _guarded() -> Iterator[None]:
    """The libraries fail on bad files in many ways, and their messages quote what a stranger wrote."""
    try:
        yield
    except ToolError:
        raise
    except Exception:
        raise ToolError("It is not valid iCalendar.") from None


@contextmanager
def _bounded() -> Iterator[None]:
    """Counts work, not results: dateutil walks a rule from its start, and one that never matches yields nothing."""
    calls, before = count(), sys.getprofile()

    def watch(_frame: object, kind: str, _argument: object) -> None:
        if kind == "c_call" and next(calls) > MAX_CALLS:
            raise ToolError("It repeats too often to be listed for this range.")

    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(before)
