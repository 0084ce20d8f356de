"""Changes to an event that leave the rest of its file alone."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from datetime import UTC, date, datetime, timedelta
from uuid import uuid4

from icalendar import Calendar, Event

from infer.core.errors import ToolError
from infer.kits.calendar.series import occurrences, repeats, values
from infer.kits.calendar.times import DAY, is_timed, moment, parse
from infer.kits.calendar.zones import rename_zones, zone_names

ZONE_RULES_FOR = timedelta(days=3 * 365)


class Draft:
    def __init__(self, calendar: Calendar, now: datetime) -> None:
        self.calendar = calendar
        self._now, self._zone = now, now.tzinfo
        self._zone_names = zone_names(calendar)

    def __str__(self) -> str:
        rename_zones(self.calendar, self._zone_names)
        return str(self.calendar.to_ical(sorted=False), "utf-8")

    @classmethod
    def blank(cls, now: datetime) -> "Draft":
        calendar = Calendar({"VERSION": "2.0", "PRODID": "-//infer//EN"})
        calendar.add_component(Event({"UID": str(uuid4())}))
        return cls(calendar, now)

    def change(self, occurrence: str, start: str, end: str, texts: Mapping[str, str], clear: Sequence[str]) -> None:
        event = self._own_copy(occurrence) if occurrence else self._main()
        for name in clear:
            event.pop(name, None)
        for name, text in texts.items():
            if text:
                _set(event, name, text.replace("\r\n", "\n").replace("\r", "\n"))
        if start or end:
            self._move(event, parse(start, self._now) if start else None, parse(end, self._now) if end else None)
        self._stamp(event)

    def drop(self, occurrence: str) -> None:
        """If it was all that the file held, no event is left."""
        event = self._own_copy(occurrence)
        self.calendar.subcomponents = [each for each in self.calendar.subcomponents if each is not event]
        for main in self.calendar.events:
            if "RECURRENCE-ID" not in main:
                main.add("EXDATE", [self._like(main.start, _original(event))])
                self._stamp(main)

    def _main(self) -> Event:
        events = self.calendar.events
        mains = events if len(events) == 1 else [each for each in events if "RECURRENCE-ID" not in each]
        if not mains:
            raise ToolError("This holds only single occurrences of a series. Give `occurrence`.")
        return mains[0]

    def _own_copy(self, occurrence: str) -> Event:
        """The component that stands for this occurrence alone. It is added if there is none."""
        found, events = self._find(occurrence), self.calendar.events
        if not any(map(repeats, events)):
            return events[0]
        if any("RANGE" in each["RECURRENCE-ID"].params for each in events if "RECURRENCE-ID" in each):
            raise ToolError("This series changes from one date onward. Edit its occurrences in a calendar program.")
        original = _original(found)
        for event in events:
            if "RECURRENCE-ID" in event and self._at(_original(event)) == self._at(original):
                return event
        event = deepcopy(self._main())
        for name in ("RRULE", "RDATE", "EXDATE", "EXRULE", "DURATION"):
            event.pop(name, None)
        model = event.start
        for name, when in (("RECURRENCE-ID", original), ("DTSTART", found.start), ("DTEND", found.end)):
            _set(event, name, self._like(model, when))
        self.calendar.add_component(event)
        return event

    def _find(self, occurrence: str) -> Event:
        when = parse(occurrence, self._now)
        day = moment(moment(when, self._zone).date(), self._zone)
        found = [
            each
            for each in occurrences(self.calendar, self.calendar.events, day, day + DAY)
            if (self._at(each.start) == self._at(when) if is_timed(when) else moment(each.start, self._zone) >= day)
        ]
        if len(found) != 1:
            raise ToolError(f"{len(found)} occurrences start at {occurrence}. Give a start as cal_events shows it.")
        return found[0]

    def _move(self, event: Event, start: date | None, end: date | None) -> None:
        old = event.start if "DTSTART" in event else None
        if not (start := start or old):
            raise ToolError("Give a start.")
        if old and is_timed(old) == is_timed(start):
            start = self._like(old, start)
            end = end or self._same_length(event, start)
        end = self._checked_end(start, end)
        if old and ("RRULE" in event or "RDATE" in event):
            self._move_exceptions(event, old, start)
        event.pop("DURATION", None)
        arrival = event.DTEND  # a flight ends in another zone
        _set(event, "DTSTART", start)
        _set(event, "DTEND", self._like(arrival if arrival and is_timed(arrival) == is_timed(start) else start, end))
        if old:
            _set(event, "SEQUENCE", event.sequence + 1)
        if isinstance(start, datetime) and not (old and is_timed(old)):
            self.calendar.add_missing_timezones(start.date() - ZONE_RULES_FOR, start.date() + ZONE_RULES_FOR)

    def _same_length(self, event: Event, start: date) -> date:
        if is_timed(start):
            return self._at(start) + (self._at(event.end) - self._at(event.start))
        return start + (event.end - event.start)

    def _checked_end(self, start: date, end: date | None) -> date:
        if not is_timed(start) and end in (None, start):
            return start + DAY
        if not end or is_timed(start) != is_timed(end):
            raise ToolError("Give start and end both as times, or both as dates for an all-day event.")
        if self._at(end) < self._at(start):
            raise ToolError("The end is before the start.")
        return end

    def _move_exceptions(self, main: Event, old: date, new: date) -> None:
        """They name occurrences by their starts, so they would come loose when the series gets another time."""
        if old == new:
            return
        if not (isinstance(old, datetime) and isinstance(new, datetime) and old.date() == new.date()):
            raise ToolError(
                "This event repeats. Give `occurrence` to move one, or change the time of all with a start on "
                f"their first day, {moment(old, self._zone).date()}. A series cannot move to other days."
            )

        def moved(when: date) -> date:
            return self._like(old, when) + (new - old) if is_timed(when) else when

        for name in ("EXDATE", "RDATE"):
            days = [each.dt for group in values(main, name) for each in group.dts]
            main.pop(name, None)
            for day in days:
                main.add(name, [day if isinstance(day, tuple) else moved(day)])
        for rule in values(main, "RRULE"):
            if "UNTIL" in rule and is_timed(until := rule["UNTIL"][0]):
                rule["UNTIL"] = [self._like(until, moved(until))]
        for event in self.calendar.events:
            for original in values(event, "RECURRENCE-ID"):
                if self._at(original.dt) == self._at(event.start):
                    self._move(event, moved(event.start), None)
                _set(event, "RECURRENCE-ID", moved(original.dt))
                if "RANGE" in original.params:
                    event["RECURRENCE-ID"].params["RANGE"] = original.params["RANGE"]

    def _like(self, model: date, when: date) -> date:
        """`when`, written as `model` is: in its zone, floating, or as a day."""
        local = moment(when, self._zone)
        if not isinstance(model, datetime):
            return local.date()
        return local.astimezone(model.tzinfo) if model.tzinfo else local.replace(tzinfo=None)

    def _at(self, when: date) -> datetime:
        return moment(when, self._zone).astimezone(UTC)

    def _stamp(self, event: Event) -> None:
        for name in ("DTSTAMP", "LAST-MODIFIED"):
            _set(event, name, self._now.astimezone(UTC))


def _set(event: Event, name: str, value: object) -> None:
    event.pop(name, None)
    event.add(name, value)


def _original(event: Event) -> date:
    """When the series would have had this occurrence."""
    start: date = values(event, "RECURRENCE-ID")[0].dt
    return start
