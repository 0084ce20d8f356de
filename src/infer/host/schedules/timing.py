"""When a schedule is due. Moments are seconds since the epoch, because local times repeat and do not compare."""

import re
from collections.abc import Iterator
from datetime import datetime, tzinfo
from itertools import count

from cronsim import CronSim, CronSimError

from infer.core.errors import UsageError

UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
AMOUNT = r"(\d{1,9}(?:\.\d+)?)(ms|s|m|h|d)"
LONGEST = 3660 * UNITS["d"]
NICKNAMES = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}


def seconds_in(duration: str, what: str, least: float = 0) -> float:
    """A duration as Go writes it, such as 1h30m. Days are understood too."""
    seconds = sum(float(amount) * UNITS[unit] for amount, unit in re.findall(AMOUNT, duration))
    if not re.fullmatch(f"0|({AMOUNT})+", duration):
        raise UsageError(f"{what} needs a duration such as 30s, 5m or 1h30m, not {duration!r}.")
    if not least <= seconds <= LONGEST:
        raise UsageError(f"{what} must be between {least:g}s and ten years.")
    return seconds


def recurrences(expression: str, zone: tzinfo, since: float, after: float) -> Iterator[float]:
    """Those later than `after`. `@every` counts from `since`."""
    first, _, rest = expression.lower().partition(" ")
    if first == "@every":
        step = seconds_in(rest.strip(), "@every", least=1)
        moments: Iterator[float] = (since + step * n for n in count(max(1, int((after - since) // step))))
    else:
        moments = map(datetime.timestamp, _cron(expression, datetime.fromtimestamp(after, zone)))
    # Begun in the hour that autumn repeats, cronsim names times of that hour's first pass.
    return (moment for moment in moments if moment > after)


def moment_of(text: str, zone: tzinfo) -> float:
    try:
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(zone).timestamp()
    except (ValueError, OverflowError):
        raise UsageError(f"{text!r} is not a date and time. Write it as 2030-05-31T18:00.") from None


def written(moment: float, zone: tzinfo) -> str:
    return datetime.fromtimestamp(moment, zone).isoformat(timespec="seconds")


def _cron(expression: str, start: datetime) -> CronSim:
    fields = NICKNAMES.get(expression.lower(), expression).replace("?", "*")
    try:
        if len(fields.split()) != 5:
            raise CronSimError("Wrong number of fields")
        return CronSim(fields, start)
    except (CronSimError, ValueError) as error:
        remedy = "Give minute, hour, day, month and weekday, as in `30 8 * * 1-5`, or `@daily`, or `@every 2h`."
        raise UsageError(f"{expression!r} is not a cron expression ({str(error).lower()}). {remedy}") from None
