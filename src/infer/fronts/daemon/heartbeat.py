"""Waking the agent at intervals."""

import time

from infer.app.agent import Agent
from infer.app.conversation.durable import turn_of
from infer.app.heartbeat import use_heartbeat_prompt
from infer.app.typed.mentions import with_attachments
from infer.core.cancel import Cancel
from infer.core.errors import UsageError
from infer.core.messages import Message, user
from infer.fronts.daemon.engine.logs import log
from infer.fronts.daemon.unattended import agent_for, carry_out, unless_overlapping
from infer.fronts.daemon.work import Daemon, Job
from infer.host.sandbox.programs import run_program
from infer.host.schedules.timing import seconds_in
from infer.host.secrets import Secrets

LAST_TICK = "served:heartbeat"
CHECK_SECONDS = 60
LONGEST_SLEEP = 60  # a sleep does not count the time for which the machine is suspended


def run(daemon: Daemon, stop: Cancel) -> None:
    settings = daemon.settings
    if not settings["heartbeat.enabled"]:
        return
    try:
        interval = seconds_in(settings["heartbeat.interval"], "heartbeat.interval", least=1)
        stop.sleep(seconds_in(settings["heartbeat.initial_delay"], "heartbeat.initial_delay"))
    except UsageError as error:
        log.error("The heartbeat is off", exc_info=error)
        return
    while True:
        stop.sleep(min(tick(daemon, interval, time.time()), LONGEST_SLEEP))


def tick(daemon: Daemon, interval: float, now: float) -> float:
    """The seconds until the next. A job is named after the tick before it, so all daemons name it alike."""
    last = float(daemon.notes.get(LAST_TICK) or 0)
    if now < last + interval:
        return last + interval - now
    daemon.submit(Job("heartbeat", f"heartbeat:after:{last}", "heartbeat", {"submitted": now}))
    daemon.notes.put(LAST_TICK, str(now))
    return interval


def handle(daemon: Daemon, job: Job, cancel: Cancel) -> None:
    unless_overlapping(daemon, job, lambda: _beat(daemon, job, cancel))


def _beat(daemon: Daemon, job: Job, cancel: Cancel) -> None:
    settings = daemon.settings.copy()
    use_heartbeat_prompt(settings)
    with agent_for(job, settings, settings["heartbeat.model"]) as agent:
        begun = turn_of(agent.ctx.log, job.id)
        if prompt := begun[0] if begun else _prompt(agent, cancel):
            run = carry_out(agent, prompt, job, cancel)
            facts = {key: value for key, value in run._asdict().items() if value and key != "at"}
            (log.info if run.status == "ok" else log.warning)("Heartbeat ran", extra=facts)


def _prompt(agent: Agent, cancel: Cancel) -> Message | None:
    """None if the check finds nothing to do."""
    ctx = agent.ctx
    prompt = user(ctx.settings["heartbeat.prompt"] or ctx.prompts("heartbeat-tick"))
    if not (check := ctx.settings["heartbeat.check"]):
        return prompt
    with cancel.on(ctx.cancel.set):
        output, failure = run_program(ctx, check, CHECK_SECONDS, "full")
    if failure or not output:
        log.info("Heartbeat idle", extra={"check": failure or "printed nothing"})
        return None
    found = ctx.prompts("heartbeat-check", output=ctx.use(Secrets).mask(output))
    return with_attachments(prompt, [user(found, outside="the heartbeat's check")])
