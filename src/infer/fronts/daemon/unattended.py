"""A run that a clock began: in a conversation of its own, in auto mode, with nobody to ask and a time limit."""

import threading
import time
import uuid
from collections.abc import Callable
from typing import TypeVar

from infer.app.agent import Agent
from infer.app.conversation.durable import run_once
from infer.app.profiles import CODING
from infer.core.cancel import Cancel
from infer.core.errors import Cancelled, InferError, LimitReached
from infer.core.events import Event, Nobody, Notice
from infer.core.log import Log
from infer.core.messages import Message, calls_of, text_of
from infer.fronts.daemon.engine.logs import log
from infer.fronts.daemon.work import Daemon, Job
from infer.host.schedules.folder import Run
from infer.host.schedules.timing import seconds_in
from infer.host.secrets import Secrets
from infer.host.settings.layers import Settings

T = TypeVar("T")

TIMEOUT = "daemon.run_timeout"


class Unwatched(Nobody):
    """The front of a job that has no chat. Its notices, such as which files it changed, go to the daemon's log."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def show(self, event: Event) -> None:
        if isinstance(event, Notice):
            log.info(event.text, extra={"job": self._job.id})


def unless_overlapping(daemon: Daemon, job: Job, work: Callable[[], T]) -> T | None:
    """A job that was submitted while its lane's last one ran is dropped, so that slow runs do not pile up."""
    key = f"finished:{job.lane}"
    if job.payload["submitted"] < float(daemon.notes.get(key) or 0):
        log.info("Skipped: the run before was still going", extra={"job": job.id})
        return None
    result = work()
    daemon.notes.put(key, str(time.time()))
    return result


def agent_for(job: Job, settings: Settings, model: str) -> Agent:
    """A job that is taken over finds its conversation again."""
    settings = settings.copy()
    settings.override("session", "")
    if settings["agent.mode"] != "plan":
        settings.override("agent.mode", "auto")
    if model:
        settings.override("agent.model", model)
    return Agent(settings, CODING, Unwatched(job), resume=str(uuid.uuid5(uuid.NAMESPACE_OID, job.id)))


def carry_out(agent: Agent, prompt: Message, job: Job, cancel: Cancel) -> Run:
    ctx, stop, started = agent.ctx, Cancel(), time.time()
    timer = threading.Timer(seconds_in(ctx.settings[TIMEOUT], TIMEOUT, least=1), stop.set)
    timer.daemon = True
    timer.start()
    answer = error = ""
    try:
        with cancel.on(stop.set):
            answer = text_of(run_once(agent, prompt, job.id, stop))
    except Cancelled:
        cancel.check()
        error = f"It was stopped after {ctx.settings[TIMEOUT]}. Ask for less, or raise {TIMEOUT}."
    except InferError as failure:
        answer, error = failure.answer if isinstance(failure, LimitReached) else "", str(failure)
    finally:
        timer.cancel()
    mask = ctx.use(Secrets).mask
    return Run(started, ctx.conversation, answer, mask(error), tuple(map(mask, _refused(ctx.log))))


def _refused(conversation: Log) -> list[str]:
    """A subagent's refusal is a note, with no call of its own."""
    entries = conversation.live
    calls = {call.id: f"{call.name} {call.raw_arguments}" for entry in entries for call in calls_of(entry)}
    refused = (calls.get(entry.get("tool_call_id", ""), text_of(entry)) for entry in entries if entry.get("refused"))
    return list(dict.fromkeys(" ".join(text.split())[:200] for text in refused))
