"""One person's schedules, as the tool, the command and /schedules see and change them."""

import os
import time
from itertools import islice, pairwise

from infer.core.context import Settings
from infer.core.errors import InferError, UsageError
from infer.core.messages import Json
from infer.host.files import locked
from infer.host.files.documents import read_mapping
from infer.host.schedules.folder import ScheduleFolder
from infer.host.schedules.schedule import Schedule, schedule_from
from infer.host.schedules.timing import seconds_in, written
from infer.host.users import current_user

COLUMNS = ("id", "name", "when", "state", "next", "last_run", "last_status")
TIMES_SHOWN = 3
TIMES_CHECKED = 200


class Planner:
    def __init__(self, settings: Settings, *, sees_all: bool = False) -> None:
        self._settings = settings
        self._sees_all = sees_all
        self._user = current_user(settings)
        self._channel, self._chat, self._sender = settings.origin
        self.folder = ScheduleFolder(settings)

    def all(self) -> list[Schedule]:
        everybodys = self.folder.read_all()[0] + self.folder.retired()
        return [schedule for schedule in everybodys if self._sees_all or self._is_own(schedule)]

    def find(self, name: str) -> Schedule:
        """By its id, its name, or the start of its id."""
        own = self.all() if name else []
        found = [each for each in own if each.id == name]
        found = found or [each for each in own if each.name == name or each.id.startswith(name)]
        if len(found) > 1:
            raise InferError(f"{name} could be {' or '.join(each.id for each in found)}. Give the whole id.")
        if not found:
            raise InferError(f"There is no schedule {name!r}. List the schedules to see their ids.")
        return found[0]

    def pending(self, name: str) -> Schedule:
        if self._is_done(schedule := self.find(name)):
            raise InferError(f"{schedule.title} was to run once, and has run. Make a new schedule.")
        return schedule

    def draft(self, changes: Json, old: Schedule | None = None) -> Schedule:
        """What `save` would make, or the error that it would raise."""
        if old and self._channel and not old.channel and changes.keys() != {"enabled"}:
            # It runs outside the sender's workspace, which is all that a chat may reach.
            raise InferError(f"{old.title} was made in a terminal. Change it there, or make a new one here.")
        keys = read_mapping(self.folder.file_of(old.id)) if old else self._origin()
        schedule = schedule_from(self._settings, old.id if old else "", time.time(), keys | _one_timing(changes, old))
        if changes.keys() & {"cron_expression", "at", "run_once"} or changes.get("enabled"):
            self._check_times(schedule)
        most = self._settings["tools.schedule.max_jobs"]
        if not old and sum(map(self._is_own, self.folder.read_all()[0])) >= most:
            raise InferError(f"There are {most} schedules already. Remove one, or raise tools.schedule.max_jobs.")
        return schedule

    def save(self, changes: Json, old: Schedule | None = None) -> Schedule:
        with locked(self.folder.path / ".lock"):
            draft = self.draft(changes, old)
            now = written(draft.since, draft.zone)
            if old:
                return self.folder.write(old.id, _one_timing(changes, old) | {"updated_at": now})
            new_id = os.urandom(4).hex()
            keys = {"id": new_id} | changes | self._origin() | {"created_at": now}
            return self.folder.write(new_id, {key: value for key, value in keys.items() if value or key == "owner"})

    def remove(self, name: str) -> str:
        self.folder.remove((schedule := self.find(name)).id)
        return f"Removed {schedule.title}."

    def switch(self, name: str, enabled: bool) -> str:
        if (schedule := self.pending(name)).enabled != enabled:
            self.save({"enabled": enabled}, schedule)
        return f"{schedule.title} is {'on' if enabled else 'off'}."

    def facts(self, schedule: Schedule) -> Json:
        is_done, run = self._is_done(schedule), self.folder.last_run(schedule.id)
        coming = [] if is_done or not schedule.enabled else next_times(schedule)
        return {
            **{key: value for key, value in schedule._asdict().items() if key not in ("since", "zone")},
            "timezone": str(schedule.zone),
            "when": schedule.at or schedule.cron_expression,
            "state": "done" if is_done else "off" if not schedule.enabled else "on" if coming else "past",
            "next": next(iter(coming), None),
            "last_run": run and written(run.at, schedule.zone),
            "last_status": run and run.status,
            "last_error": run and run.error,
            "last_refused": run and run.refused,
            "last_conversation": run and run.conversation,
            "last_answer": run and run.answer,
        }

    def details(self, name: str) -> str:
        facts = self.facts(self.find(name))
        shown = {key: value for key, value in facts.items() if value and key not in ("when", "enabled")}
        return "\n".join(
            f"{key}: {', '.join(value) if isinstance(value, list | tuple) else value}" for key, value in shown.items()
        )

    def _is_own(self, schedule: Schedule) -> bool:
        is_senders = (schedule.channel, schedule.sender) == (self._channel, self._sender)
        return schedule.owner == self._user.name or bool(self._channel and is_senders)

    def _is_done(self, schedule: Schedule) -> bool:
        return not self.folder.file_of(schedule.id).exists()

    def _origin(self) -> Json:
        settings = self._settings
        keys = {"owner": self._user.name, "timezone": self._user.timezone}
        if self._channel:
            return keys | {"channel": self._channel, "recipient_id": self._chat, "sender": self._sender}
        return keys | {"workspace": str(settings.workspace)}

    def _check_times(self, schedule: Schedule) -> None:
        times = list(islice(schedule.times(schedule.since), 1 if schedule.is_one_off else TIMES_CHECKED))
        if not times:
            raise UsageError(f"That time is not in the future. It is now {written(schedule.since, schedule.zone)}.")
        key = "tools.schedule.min_interval"
        least = seconds_in(self._settings[key], key)
        if any(0 < round(later - earlier) < least for earlier, later in pairwise(times)):
            raise UsageError(f"That is more often than every {self._settings[key]}. Space the runs, or lower {key}.")


def next_times(schedule: Schedule) -> list[str]:
    moments = islice(schedule.times(time.time()), 1 if schedule.is_one_off else TIMES_SHOWN)
    return [written(moment, schedule.zone) for moment in moments]


def summary(schedule: Schedule) -> str:
    """All that somebody who approves it must know. The prompt is last, so that it cannot pose as another line."""
    lines = {
        "Name": schedule.name,
        "When": f"{schedule.at or schedule.cron_expression} ({schedule.zone}){', once' * schedule.is_one_off}",
        "Next": ", ".join(next_times(schedule)) if schedule.enabled else "never, while it is off",
        "Model": schedule.model,
        "Folder": schedule.workspace,
        "Tools that run unasked": ", ".join(schedule.tools) or "none beyond auto mode's",
    }
    shown = (f"{label}: {' '.join(text.split())}" for label, text in lines.items() if text)
    return "\n".join([*shown, f"Prompt: {schedule.prompt}"])


def _one_timing(changes: Json, old: Schedule | None) -> Json:
    """A new time replaces the old one, whichever kind that was."""
    if old and old.at and changes.get("cron_expression"):
        return {"at": ""} | changes
    if old and old.cron_expression and changes.get("at"):
        return {"cron_expression": ""} | changes
    return changes
