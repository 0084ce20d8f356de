"""Gives each agent each task, on one model, and prints how many it solved, in how many tokens and seconds."""

import argparse
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from evaluation.agents import COMMANDS, run_agent
from evaluation.meter import Allowance, Meter, Model
from evaluation.room import Room
from evaluation.tasks import SETS, tasks_of
from infer.core.cancel import Cancel
from infer.host.settings.load import load
from infer.host.terminal.tables import table
from infer.models.local.server import serve


def main():
    options = _parser().parse_args()
    agents = dict(_named(each) for each in options.agents)
    tasks = [task for task in tasks_of(options.set or SETS) if task.name in (options.only or [task.name])]
    if not tasks:
        sys.exit("No task has that name. The names are in evaluation/tasks/.")
    model, allowance = _model(options), Allowance(options.requests, options.output, options.seconds)
    plan = [(name, task) for _ in range(options.repeats) for name in agents for task in tasks]
    with ThreadPoolExecutor(options.jobs) as pool, open(options.record, "a") as record:

        def attempt(name, task):
            row = {"agent": name} | _attempt(agents[name], task, model, allowance, options.share)
            print(json.dumps(row), file=record, flush=True)
            print(f"{name}: {task.name}: {'solved' if row['solved'] else 'failed'}", file=sys.stderr)
            return row

        rows = list(pool.map(attempt, *zip(*plan, strict=True)))
    print(summary(rows))


def _attempt(command, task, model, allowance, shared):
    with Room(shared) as room, Meter(model, allowance) as meter:
        task.lay_out(room)
        started = time.monotonic()
        done = run_agent(command, task.prompt, room, meter)
        seconds = time.monotonic() - started
        if not meter.output:
            sys.exit(f"`{command}` got no reply from the model, so nothing was measured. It said:\n{done.stdout}")
        row = {"set": task.set, "task": task.name, "solved": task.is_solved(room), "seconds": round(seconds, 1)}
        kept = ("requests", "input", "cached", "output", "messages", "last_words")
        return row | {key: getattr(meter, key) for key in kept}


def summary(rows):
    lines, key = [], itemgetter("set", "agent")
    for (name, agent), group in groupby(sorted(rows, key=key), key):
        runs = list(group)
        line = {"set": name, "agent": agent, "solved": f"{sum(run['solved'] for run in runs)} of {len(runs)}"}
        for measure in ("requests", "input", "cached", "output", "seconds"):
            line[measure] = f"{sum(run[measure] for run in runs) / len(runs):.1f}"
        lines.append(line)
    return f"{table(lines)}\nAll but `solved` are means for one task; `input` includes `cached`."


def _named(agent):
    name, _, command = agent.partition("=")
    if not command and name not in COMMANDS:
        sys.exit(f"There is no agent {name!r}. Name one of {', '.join(COMMANDS)}, or give NAME=COMMAND.")
    return name, command or COMMANDS[name]


def _model(options):
    if options.url:
        return Model(options.url.rstrip("/"), options.model, os.environ.get("EVALUATION_KEY", "none"))
    served = serve(load(Path.cwd(), os.environ, {}), options.model, lambda text: print(text, file=sys.stderr), Cancel())
    return Model(served.url, served.model, served.api_key)


def _parser():
    parser = argparse.ArgumentParser("python -m evaluation", description=__doc__)
    add = parser.add_argument
    add("agents", nargs="*", default=["infer", "bare"], metavar="AGENT", help="infer, pi, bare, or NAME=COMMAND")
    add("--url", help="a Chat Completions endpoint, with its key in EVALUATION_KEY (default: the embedded model)")
    add("--model", default="", help="the model's name there, or what may follow `local:`")
    add(
        "--share",
        action="append",
        default=[],
        type=os.path.abspath,
        metavar="FOLDER",
        help="where an agent is installed",
    )
    add("--set", choices=SETS, action="append", help="default: both")
    add("--only", action="append", metavar="TASK", help="default: all")
    add("--repeats", type=int, default=1)
    add("--jobs", type=int, default=1, help="tasks at once; more than one spoils the times")
    add("--requests", type=int, default=12, help="allowed for each task (default: %(default)s)")
    add("--output", type=int, default=1000, help="tokens that the model may write for each task (%(default)s)")
    add("--seconds", type=int, default=1800, help="allowed for each task (%(default)s)")
    add("--record", default=os.devnull, metavar="FILE", help="append each run to it, with its messages, as JSON")
    return parser


if __name__ == "__main__":
    main()
