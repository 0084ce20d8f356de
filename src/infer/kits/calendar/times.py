"""Times as the model writes and reads them. A plain date stands for a whole day."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

from infer.core.errors import ToolError

DAY = timedelta(days=1)
NEAR_DAYS = {"yesterday": -DAY, "today": 0 * DAY, "tomorrow": DAY}
YEARS = range(1000, 9000)  # leaves room for arithmetic


def parse(text: str, now: datetime) -> date:
    text = text.strip()
    if text.lower() in NEAR_DAYS:
        return now.date() + NEAR_DAYS[text.lower()]
    try:
        when = date.fromisoformat(text) if len(text) <= len("2030-01-31") else datetime.fromisoformat(text)
        if when.year in YEARS:
            return moment(when, now.tzinfo) if is_timed(when) else when
    except ValueError:
        pass
    raise ToolError(f"{text!r} is not a date or time. Write {now.date()} or {now.date()}T14:00.")


def is_timed(when: date) -> bool:
    return isinstance(when, datetime)


def moment(when: date, zone: tzinfo | None) -> datetime:
    """In `zone`, which is also where days and floating times lie. UTC on the way settles an hour that is skipped."""
    exact = when if isinstance(when, datetime) else datetime.combine(when, time())
    return exact.replace(tzinfo=exact.tzinfo or zone).astimezone(UTC).astimezone(zone)


def period(start: date, end: date, now: datetime) -> str:
    if is_timed(start):
        return f"{spoken(start, now)} to {moment(end, now.tzinfo).isoformat()}"
    if (last := moment(end, now.tzinfo).date() - DAY) <= start:
        return f"{spoken(start, now)}, all day"
    return f"{spoken(start, now)} through {spoken(last, now)}, all day (the exclusive end is {last + DAY})"


def spoken(when: date, now: datetime) -> str:
    local = moment(when, now.tzinfo)
    near = "".join(f"{word}, " for word, away in NEAR_DAYS.items() if local.date() == now.date() + away)
    return f"{near}{local:%A} {(local if is_timed(when) else when).isoformat()}"
