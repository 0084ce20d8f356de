"""One schedule, and whose it is."""

import re
from collections.abc import Iterator
from datetime import tzinfo
from typing import NamedTuple

from infer.core.context import Settings, User
from infer.core.errors import UsageError
from infer.core.messages import Json
from infer.host.schedules.timing import moment_of, recurrences
from infer.host.users import all_users, first_user
from infer.host.users.accounts import zone_of


class Schedule(NamedTuple):
    """But for the first three, the fields are the keys of its file."""

    id: str
    since: float  # when the file was last written; nothing before that is due
    zone: tzinfo
    prompt: str = ""
    name: str = ""
    description: str = ""
    cron_expression: str = ""
    at: str = ""
    timezone: str = ""
    run_once: bool = False
    enabled: bool = True
    model: str = ""
    tools: tuple[str, ...] = ()
    owner: str = ""
    workspace: str = ""
    channel: str = ""
    recipient_id: str = ""  # the chat
    sender: str = ""

    @property
    def title(self) -> str:
        return self.name or self.id

    @property
    def is_one_off(self) -> bool:
        return self.run_once or bool(self.at)

    def times(self, after: float) -> Iterator[float]:
        after = max(after, self.since)
        if self.at:
            return (moment for moment in [moment_of(self.at, self.zone)] if moment > after)
        return recurrences(self.cron_expression, self.zone, self.since, after)


def schedule_from(settings: Settings, schedule_id: str, since: float, keys: Json) -> Schedule:
    """Keys that mean nothing here, such as inference-gateway's `last_run`, are passed over."""
    defaults = Schedule._field_defaults
    given: Json = {key: _as_kind_of(defaults[key], key, keys[key]) for key in defaults if keys.get(key) is not None}
    if zoned := re.fullmatch(r"(?:CRON_)?TZ=(\S+) +(.*)", given.get("cron_expression", "")):
        given["timezone"], given["cron_expression"] = zoned.groups()
    sender = given.get("sender") or given.get("recipient_id", "")
    owner = _owner(settings, given, sender)
    user = all_users(settings).get(owner)
    zone = _zone(given.get("timezone") or (user.timezone if user else ""))
    given.update(owner=owner, sender=sender)
    schedule = Schedule(schedule_id, since, zone, **given)
    _check(schedule)
    return schedule


def _owner(settings: Settings, given: Json, sender: str) -> str:
    """A name in users.yaml, CHANNEL:SENDER for a guest, or nothing for the machine's own user."""
    users = all_users(settings)
    if channel := given.get("channel"):
        known = (user.name for user in users.values() if str(user.details.get(f"{channel}_id")) == sender)
        return str(given.get("owner", next(known, f"{channel}:{sender}")))
    return given.get("owner") or (first if (first := first_user(settings)) in users else "")


def _as_kind_of(default: object, key: str, value: object) -> object:
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise UsageError(f"{key} must be true or false.")
        return value
    if isinstance(default, tuple):
        if not isinstance(value, list):
            raise UsageError(f"{key} must be a list, such as [web_fetch].")
        return tuple(map(str, value))
    if isinstance(value, list | dict):
        raise UsageError(f"{key} must be text. Put it in quotes.")
    return str(value).strip()


def _zone(name: str) -> tzinfo:
    try:
        return zone_of(User("", name, {}))
    except (KeyError, ValueError, OSError):
        raise UsageError(f"There is no timezone {name}. Use a name such as Europe/Prague.") from None


def _check(schedule: Schedule) -> None:
    if not schedule.prompt:
        raise UsageError("A schedule needs a prompt.")
    if bool(schedule.cron_expression) == bool(schedule.at):
        raise UsageError("A schedule needs either cron_expression, or `at` for a single time.")
    if schedule.channel and not schedule.recipient_id:
        raise UsageError("A schedule with a channel needs a recipient_id.")
    for name in schedule.tools:
        if not re.fullmatch(r"[\w.-]+", name):
            raise UsageError(f"{name!r} is not the name of a tool. Name each in full.")
    schedule.times(schedule.since)
