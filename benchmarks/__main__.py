"""Times every feature through every interface that offers it, on a usual input and on one ten times its size.

The exit status is 1 if an operation fails or misses its target.
"""

import argparse
import json
import pkgutil
import re
import sys
import time
from importlib import import_module

from benchmarks import comparisons, databases, features, housekeeping
from benchmarks.measuring import bare_python, rows_of
from benchmarks.report import ending, facts_of, heading, line_of
from benchmarks.timing import children_time

CASES = [*housekeeping.CASES, *features.CASES, *databases.CASES]
COMPARISONS = [module.name for module in pkgutil.iter_modules(comparisons.__path__)]


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only rows whose 'FEATURE (INTERFACE)' has this regex")
    parser.add_argument("--rounds", type=int, default=3, help="a figure is the median of so many (default: 3)")
    parser.add_argument("--json", action="store_true", help="print JSON, and the table on stderr")
    parser.add_argument("--cpu", action="store_true", help="only commands, by processor time: for a busy machine")
    parser.add_argument("--compare", nargs="+", metavar="NAME", help=f"instead, one of: {', '.join(COMPARISONS)}")
    options = parser.parse_args()
    if options.compare:
        return _compare(parser, *options.compare)
    if options.rounds < 1:
        parser.error("--rounds takes 1 or more")
    chosen = [case._replace(lines=lines) for case in CASES if (lines := _chosen_lines(case, options))]
    if not chosen:
        parser.error(f"no row matches {options.pattern}")
    return _measure(chosen, options)


def _compare(parser, name, *arguments):
    if name not in COMPARISONS:
        parser.error(f"the comparisons are {', '.join(COMPARISONS)}")
    for line in import_module(f"benchmarks.comparisons.{name}").compare(*arguments):
        print(line, flush=True)


def _chosen_lines(case, options):
    return {
        interface: line
        for interface, line in case.lines.items()
        if re.search(options.pattern, f"{case.feature} ({interface})") and (interface == "command" or not options.cpu)
    }


def _measure(chosen, options):
    clock = children_time if options.cpu else time.perf_counter
    python, facts = bare_python(clock), []
    table = sys.stderr if options.json else sys.stdout
    print(heading(python), file=table)
    for row in rows_of(chosen, options.rounds, clock):
        facts.append(facts_of(row, python))
        print(line_of(facts[-1]), file=table, flush=True)
    print(ending(facts), file=table)
    if options.json:
        print(json.dumps({"python_ms": python, "rows": facts}, indent=1))
    return int(any(row["misses"] for row in facts))


if __name__ == "__main__":
    sys.exit(main())
