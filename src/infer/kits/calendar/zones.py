"""Outlook's time zones, which icalendar alone would mix up and rename."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Calendar
from icalendar.timezone import tzid_from_dt


def use_own_zones(calendar: Calendar) -> None:
    """icalendar keeps the first "Customized Time Zone" that it meets for the life of the process."""
    own = {zone.tz_name: zone for zone in calendar.timezones}
    built = cache(lambda name: own[name].to_tz(lookup_tzid=False))
    for field, time in _zoned_times(calendar):
        if not isinstance(time.dt.tzinfo, ZoneInfo) and (name := field.params["TZID"]) in own:
            time.dt = time.dt.replace(tzinfo=built(name))
            field.params["TZID"] = name


def zone_names(calendar: Calendar) -> dict[str | None, str]:
    """What the file calls each zone, by the name that icalendar would write."""
    return {tzid_from_dt(time.dt): field.params["TZID"] for field, time in _zoned_times(calendar)}


def rename_zones(calendar: Calendar, names: dict[str | None, str]) -> None:
    for field, _ in _zoned_times(calendar):
        field.params["TZID"] = names.get(field.params["TZID"], field.params["TZID"])


def _zoned_times(calendar: Calendar) -> Iterator[tuple[Any, Any]]:
    fields: list[Any] = [field for event in calendar.events for _, field in event.property_items(recursive=False)]
    for field in fields:
        if "TZID" in getattr(field, "params", ()):
            times = getattr(field, "dts", [field])
            yield from ((field, time) for time in times if isinstance(getattr(time, "dt", None), datetime))
