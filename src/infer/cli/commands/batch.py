"""Usage: infer batch FILE PROMPT

Runs the prompt over each line, JSONL record or CSV row of FILE (`-` is stdin), and prints JSONL in the same order.
{field} in the prompt is filled from the row; otherwise the row comes before the prompt.

  infer batch titles.txt "Translate into French"
  infer batch reviews.csv "Rate this: {text}" -j '{"stars":0}' --jobs 32 --out rated.jsonl
"""

import codecs
import io
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, TextIO

from infer.cli.arguments import Arguments, Flag
from infer.cli.start import gather, recordings, settled
from infer.core.cancel import Cancel
from infer.core.errors import UsageError
from infer.core.messages import Json
from infer.fronts.batch.crew import Crew
from infer.fronts.batch.progress import Scoreboard
from infer.fronts.batch.results import Printed, Results, ResultsFile
from infer.fronts.batch.run import Run
from infer.fronts.batch.source import HEAD_LINES, Layout, Row, Source
from infer.fronts.batch.task import Task
from infer.fronts.batch.template import Template
from infer.fronts.lines import Lines
from infer.fronts.pipe import REFUSED
from infer.host import extras
from infer.host.files.attachments import read_text
from infer.host.settings.layers import Settings

if TYPE_CHECKING:
    from infer.fronts.batch.queued import Queued

JOBS, MOST_JOBS = 8, 256
FLAGS = [
    Flag("--jobs", f"How many rows are at work at a time; {JOBS} unless given", "N"),
    Flag("--out", "Write to this file; a rerun does only what is missing or failed", "FILE"),
    Flag("--queue", "Hand the rows to the daemons"),
    Flag("--save", "Save each row as a conversation"),
    Flag("--as", "Read FILE as lines, jsonl, csv or tsv", "KIND"),
    Flag("--delimiter", "What separates a table's columns: a character, or `tab`", "CHARACTER"),
    Flag("--header", "The line with a table's column names, or 0 for none", "N"),
    Flag("--encoding", "FILE's encoding, if it is not UTF-8", "NAME"),
]


def run(arguments: Arguments, settings: Settings) -> int:
    flags, prompt = arguments.flags, " ".join(arguments.words[1:]).strip()
    if not prompt:
        raise UsageError('Give a file and a prompt: infer batch FILE "PROMPT"; see `infer batch --help`.')
    if unfit := sorted(flags.keys() & {"session", "session-id", "continue", "video"}):
        raise UsageError(f"--{unfit[0]} does not apply to a batch, where each row is a conversation of its own.")
    jobs, layout, name = _number(flags, "jobs", 1, MOST_JOBS) or JOBS, _layout(flags), arguments.words[0]
    lines = Lines.configured(settings, flags)
    settings = settled(settings, lines)
    settings.override("storage.enabled", "save" in flags)
    settings.override("session", None)
    if names := recordings(arguments):
        raise UsageError(f"{names[0]} is audio, which a batch does not transcribe. Give -f its text.")
    task = Task(prompt, gather(arguments), flags.get("json"))
    progress, stop = Scoreboard(lines, settings["pricing.currency"], quiet=settings["quiet"]), Cancel()
    with ExitStack() as stack:
        template = Template(prompt)
        source = Source(stack.enter_context(_opened(name, flags)), name, layout, template.fields, progress.notify)
        rows, progress.total = _checked(source, template)
        if progress.total == 0:
            progress.notify(f"{name} has no rows.")
        workers = stack.enter_context(closing(_workers(flags)(settings, progress, task, stop)))
        results: Results = Printed()
        if "out" in flags:
            results = saved = ResultsFile(Path(flags["out"]), _fingerprint(task, flags, settings), source)
            rows, progress.done = filter(saved.lacks, rows), saved.done
            if saved.strays:
                progress.notify(f"Results for rows that {name} does not have stay at the end: {saved.strays:,}.")
        with closing(progress), closing(results):
            Run(workers.answer, results, progress, stop).through(rows, jobs)
    return 1 if progress.failed else REFUSED * progress.refused


def _workers(flags: Json) -> "type[Crew | Queued]":
    if "queue" not in flags:
        return Crew
    extras.require("daemon", "--queue")
    from infer.fronts.batch.queued import Queued

    return Queued


def _fingerprint(task: Task, flags: Json, settings: Settings) -> str:
    """It leaves out the model, so that another one can take on the rows that failed."""
    is_file = task.shape and os.path.isfile(settings.workspace / task.shape)
    shape = read_text(settings.workspace / flags["json"]) if is_file else task.shape
    asked = [task.prompt, task.given, shape, *map(flags.get, ("system", "role", "language"))]
    return sha256(json.dumps(asked).encode()).hexdigest()[:12]


def _checked(source: Source, template: Template) -> tuple[Iterator[Row], int | None]:
    """The rows and their number. A file is read through before anything is sent, and a pipe to its first row."""
    rows, known, count = iter(source), dict[str, None](), 0
    first = list(islice(rows, 1))
    for row in chain(first, rows if source.is_repeatable else ()):
        count += 1
        if isinstance(row.input, dict) and not all(name in known for name in template.fields):
            known |= dict.fromkeys(row.input)
    if count:
        template.check(known)
    return (iter(source), count) if source.is_repeatable else (chain(first, rows), None)


@contextmanager
def _opened(name: str, flags: Json) -> Iterator[TextIO]:
    """With --out the rows are needed more than once, so a pipe is copied first."""
    try:
        encoding = codecs.lookup(flags.get("encoding", "utf-8")).name
        "".encode(encoding)  # some codecs, such as hex, are not for text
    except LookupError:
        raise UsageError(f"There is no encoding {flags['encoding']}. Try utf-16, cp1252 or shift_jis.") from None
    with ExitStack() as stack:
        file = sys.stdin.buffer if name == "-" else stack.enter_context(open(name, "rb"))
        if "out" in flags and not file.seekable():
            piped, file = file, stack.enter_context(TemporaryFile())
            shutil.copyfileobj(piped, file)
            file.seek(0)
        yield io.TextIOWrapper(file, "utf-8-sig" if encoding == "utf-8" else encoding)


def _layout(flags: Json) -> Layout:
    kind, delimiter = flags.get("as", ""), flags.get("delimiter", "")
    delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
    if kind not in ("", "lines", "jsonl", "csv", "tsv"):
        raise UsageError(f"--as takes lines, jsonl, csv or tsv, not {kind}.")
    if len(delimiter) > 1 or delimiter in ('"', " ", "\n", "\r"):
        raise UsageError("--delimiter takes one character, such as ';', or `tab`.")
    return Layout(kind, delimiter, _number(flags, "header", 0, HEAD_LINES))


def _number(flags: Json, name: str, least: int, most: int) -> int | None:
    if name not in flags:
        return None
    if not (flags[name].isdecimal() and least <= int(flags[name]) <= most):
        raise UsageError(f"--{name} takes a number from {least} to {most}, not {flags[name]}.")
    return int(flags[name])
