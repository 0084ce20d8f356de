"""Usage: infer schedules [list]
       infer schedules add WHEN PROMPT [--name NAME] [--once] [--allow-tool NAME] [-m MODEL]
       infer schedules show | run | enable | disable | remove ID

Prompts that `infer daemon` runs at set times, in your time zone and in this folder.

  infer schedules add "30 8 * * 1-5" "Summarise yesterday's commits" --name standup
  infer schedules add "@every 6h" "Is example.org up?" --allow-tool web_fetch
  infer schedules add 2030-05-31T18:00 "Remind me to water the plants"
"""

import re
import time
from contextlib import closing

from infer.cli.arguments import Arguments, Flag
from infer.cli.dispatch import Verbs, dispatch
from infer.cli.listing import print_either, print_listing, wants_json
from infer.core.cancel import Cancel
from infer.core.errors import InferError
from infer.host import extras
from infer.host.schedules.folder import Run
from infer.host.schedules.planner import COLUMNS, Planner, summary
from infer.host.settings.layers import Settings
from infer.host.terminal import harmless, tell

FLAGS = [
    Flag("--name", "What to call the schedule", "NAME"),
    Flag("--once", "Remove the schedule after its first run"),
]


def run(arguments: Arguments, settings: Settings) -> int:
    return dispatch("schedules", VERBS, arguments, settings, default="list")


def _planner(settings: Settings) -> Planner:
    """Whoever can run this command can read all the files anyway."""
    return Planner(settings, sees_all=not settings["user"])


def _list(arguments: Arguments, settings: Settings) -> None:
    planner = _planner(settings)
    for fault in planner.folder.read_all()[1]:
        tell(str(fault))
    rows = [planner.facts(each) for each in planner.all()]
    columns = (*COLUMNS, "owner") if len({row["owner"] for row in rows}) > 1 else COLUMNS
    print_listing(arguments, rows, columns, "No schedules. Make one with `infer schedules add WHEN PROMPT`.")


def _add(arguments: Arguments, settings: Settings, when: str, prompt: str) -> None:
    wants_json(arguments)  # a wrong format must fail before anything is written
    planner, flags = _planner(settings), arguments.flags
    schedule = planner.save(
        {
            "name": flags.get("name"),
            "at" if re.match(r"\d{4}-", when) else "cron_expression": when,
            "prompt": prompt,
            "run_once": "once" in flags,
            "model": flags.get("model"),
            "tools": flags.get("allow-tool"),
        }
    )
    added = f"Added {schedule.id}. It runs while `infer daemon` does.\n{summary(schedule)}"
    print_either(arguments, planner.facts(schedule), added)


def _show(arguments: Arguments, settings: Settings, name: str) -> None:
    planner = _planner(settings)
    print_either(arguments, planner.facts(planner.find(name)), planner.details(name))


def _run_now(arguments: Arguments, settings: Settings, name: str) -> int:
    schedule = _planner(settings).pending(name)
    extras.require("daemon", "Running a schedule")
    from infer.fronts.daemon.engine.client import Client
    from infer.fronts.daemon.schedules import job_for, report
    from infer.fronts.pipe import REFUSED

    with closing(Client(settings)) as client:
        if not client.has_daemon:
            raise InferError("No daemon is running, and schedules run there. Start one with `infer daemon`.")
        client.submit(job := job_for(schedule, now := time.time(), now, by_hand=True))
        outcome = client.result(job.id, Cancel())
    if not outcome:
        raise InferError(f"{schedule.title} was running already. See `infer schedules show {schedule.id}`.")
    finished = Run(**outcome)
    print(harmless(report(schedule, finished)))
    return {"ok": 0, "failed": 1, "refused": REFUSED}[finished.status]


VERBS: Verbs = {
    "list": _list,
    "add WHEN PROMPT": _add,
    "show ID": _show,
    "run ID": _run_now,
    "enable ID": lambda _, settings, name: _planner(settings).switch(name, enabled=True),
    "disable ID": lambda _, settings, name: _planner(settings).switch(name, enabled=False),
    "remove ID": lambda _, settings, name: _planner(settings).remove(name),
}
