"""Submitting each schedule when it is due, running it, and sending the result to where the schedule was made."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from infer.core.cancel import Cancel
from infer.core.errors import InferError, describe
from infer.core.messages import Json, user
from infer.fronts.daemon.chats.origin import registered_name, settings_for
from infer.fronts.daemon.engine.client import GIVEN_UP
from infer.fronts.daemon.engine.logs import log
from infer.fronts.daemon.sending import send_patiently
from infer.fronts.daemon.unattended import agent_for, carry_out, unless_overlapping
from infer.fronts.daemon.work import Daemon, Job
from infer.host.channels.access import allowed_ids
from infer.host.channels.registry import BUILT_IN
from infer.host.files import stamp
from infer.host.sandbox.boundary import WRITE, Boundary
from infer.host.schedules.folder import Run, ScheduleFolder
from infer.host.schedules.schedule import Schedule
from infer.host.schedules.timing import written
from infer.host.settings.layers import Settings
from infer.host.settings.load import load
from infer.host.settings.places import absolute

LOOK_SECONDS = 1
DAY = 86400


def run(daemon: Daemon, stop: Cancel) -> None:
    clock = Clock(daemon)
    while True:
        clock.tick(time.time())
        stop.sleep(LOOK_SECONDS)


class Clock:
    """Every daemon has one. They share how far each schedule has been served, so they submit the same job ids."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._folder = ScheduleFolder(daemon.settings)
        self._asleep: dict[Path, tuple[object, float]] = {}  # until its stamp changes, or that time comes

    def tick(self, now: float) -> None:
        users = stamp(self._daemon.settings.home / ".infer/users.yaml")  # it has their time zones
        asleep: dict[Path, tuple[object, float]] = {}
        for file in self._folder.files():
            current = (stamp(file), users)
            seen, until = self._asleep.get(file, (None, 0))
            asleep[file] = current, until if seen == current and now < until else self._serve(file, now)
        self._asleep = asleep

    def _serve(self, file: Path, now: float) -> float:
        """When it is next due. However many times were missed, they make one job."""
        try:
            schedule = self._folder.read(file)
        except InferError as fault:
            log.error("Schedule ignored", exc_info=fault)
            return math.inf
        if not schedule.enabled:
            return math.inf
        key, notes = f"served:schedule:{schedule.id}", self._daemon.notes
        if (due := next(schedule.times(float(notes.get(key) or 0)), math.inf)) > now:
            return due
        self._daemon.submit(job_for(schedule, due, now))
        notes.put(key, str(now))
        return next(schedule.times(now), math.inf)


def job_for(schedule: Schedule, due: float, now: float, *, by_hand: bool = False) -> Job:
    lane = f"schedule:{schedule.id}"
    payload = {"id": schedule.id, "due": due, "submitted": now, "by_hand": by_hand}
    return Job("schedule", f"{lane}:{due:.3f}", lane, payload)


def handle(daemon: Daemon, job: Job, cancel: Cancel) -> Json | None:
    return unless_overlapping(daemon, job, lambda: _fire(daemon, job, cancel, _run))


def give_up(daemon: Daemon, job: Job) -> None:
    _fire(daemon, job, Cancel(), lambda *_: Run(time.time(), error=GIVEN_UP))


def report(schedule: Schedule, run: Run) -> str:
    parts = [run.answer or ("" if run.error else f"The schedule {schedule.title} ran, and had nothing to say.")]
    if run.error:
        parts.append(f"The schedule {schedule.title} failed: {run.error}")
    if run.refused:
        calls = "".join(f"\n- `{call.replace('`', chr(39))}`" for call in run.refused)
        parts.append(f"The schedule {schedule.title} was refused this:{calls}")
        parts.append("To allow a tool, name it in the schedule's `tools`; for a command, set sandbox.allow.")
    return "\n\n".join(filter(None, parts))


def _fire(
    daemon: Daemon, job: Job, cancel: Cancel, work: Callable[[Daemon, Schedule, Job, Cancel], Run]
) -> Json | None:
    folder, by_hand = ScheduleFolder(daemon.settings), job.payload["by_hand"]
    file = folder.file_of(job.payload["id"])
    before = stamp(file)
    if not before or not ((schedule := folder.read(file)).enabled or by_hand):
        return None
    try:
        run = work(daemon, schedule, job, cancel)
    except Exception as error:  # whatever it is, somebody is waiting to hear
        run = Run(time.time(), error=describe(error))
    try:
        _deliver(daemon, schedule, report(schedule, run), cancel)
    except InferError as error:
        run = run._replace(error=run.error or f"The result could not be sent: {error}")
    folder.record(schedule.id, run)
    log.info("Schedule ran", extra={"schedule": schedule.id, "status": run.status, "conversation": run.conversation})
    if schedule.is_one_off and not by_hand and stamp(file) == before:
        folder.retire(schedule.id)
        folder.forget_retired(time.time() - daemon.settings["daemon.keep_days"] * DAY)
    return run._asdict()


def _run(daemon: Daemon, schedule: Schedule, job: Job, cancel: Cancel) -> Run:
    settings = _settings(daemon, schedule).copy()
    if schedule.tools:
        file = ScheduleFolder(settings).file_of(schedule.id).resolve()
        if Boundary(settings).access(str(file)) == WRITE:
            raise InferError(f"It grants tools, but the model can write {file}. Narrow tools.sandbox.directories.")
        settings.override("tools.safety.allow_tools", [*settings["tools.safety.allow_tools"], *schedule.tools])
    with agent_for(job, settings, schedule.model) as agent:
        text = agent.ctx.prompts("scheduled", due=written(job.payload["due"], schedule.zone), prompt=schedule.prompt)
        return carry_out(agent, user(text), job, cancel)


def _settings(daemon: Daemon, schedule: Schedule) -> Settings:
    own = daemon.settings
    if schedule.channel:
        if not _is_admitted(daemon, schedule):
            raise InferError(f"The channel {schedule.channel} is off, or its allow-list lacks {schedule.sender}.")
        return settings_for(daemon, schedule.channel, schedule.recipient_id, schedule.sender)
    if not (workspace := absolute(schedule.workspace, own.home, own.workspace)).is_dir():
        raise InferError(f"Its folder {workspace} is gone. Change `workspace` in its file.")
    return load(workspace, own.env, {**own.flags, "user": schedule.owner})


def _is_admitted(daemon: Daemon, schedule: Schedule) -> bool:
    return schedule.channel in daemon.channels and daemon.channels[schedule.channel].admits(schedule.sender)


def _deliver(daemon: Daemon, schedule: Schedule, text: str, cancel: Cancel) -> None:
    if schedule.channel:
        if _is_admitted(daemon, schedule):
            send_patiently(daemon.channels[schedule.channel], schedule.recipient_id, text, cancel)
    elif chats := _own_chats(daemon, schedule.owner):
        channel, chat = chats[0]
        send_patiently(daemon.channels[channel], chat, text, cancel)


def _own_chats(daemon: Daemon, owner: str) -> list[tuple[str, str]]:
    settings = daemon.settings
    allowed = ((name, each) for name in BUILT_IN if name in daemon.channels for each in allowed_ids(settings, name))
    return [(name, sender) for name, sender in allowed if registered_name(settings, name, sender) == owner]
