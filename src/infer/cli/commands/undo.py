"""Usage: infer undo [--force] [--dry-run] | redo | list | show PATH | skip

Restores the files that the latest turn changed in this repository or folder, and keeps your own edits. Run it again
for the turn before. `redo` takes an undo back, `show` prints a file's old content, and `skip` passes over a turn.
"""

import sys
from functools import partial

from infer.cli.arguments import Arguments, Flag
from infer.cli.dispatch import Verbs, dispatch
from infer.cli.listing import print_json, wants_json
from infer.core.errors import UsageError
from infer.host.checkpoints.naming import printable
from infer.host.checkpoints.nearby import in_line
from infer.host.checkpoints.undo import old_content, skip, standing_turns, table_of_turns, undo
from infer.host.settings.layers import Settings
from infer.host.terminal import harmless

FLAGS = [
    Flag("--force", "Restore files even if they have changed since"),
    Flag("--dry-run", "Say what would be done, and change nothing"),
]


def run(arguments: Arguments, settings: Settings) -> int:
    return dispatch("undo", VERBS, arguments, settings)


def _undo(arguments: Arguments, settings: Settings, *, redo: bool = False) -> int:
    place = _named(in_line(settings, redo=redo)[0], settings)
    report = undo(place, redo=redo, force="force" in arguments.flags, dry_run="dry-run" in arguments.flags)
    print(report.text)
    return 0 if report.complete else 1


def _list(arguments: Arguments, settings: Settings) -> None:
    places = in_line(settings)
    if wants_json(arguments):
        print_json([turn | {"workspace": str(each.workspace)} for each in places for turn in standing_turns(each)])
        return
    for place in places:
        print(table_of_turns(_named(place, None if places[1:] else settings)))


def _show(arguments: Arguments, settings: Settings, path: str) -> None:
    content = old_content(in_line(settings)[0], path)
    sys.stdout.buffer.write(harmless(content.decode(errors="replace")).encode() if sys.stdout.isatty() else content)


def _skip(arguments: Arguments, settings: Settings) -> None:
    if "dry-run" in arguments.flags:
        raise UsageError("skip has no dry run. `infer undo list` shows the turn that it would pass over.")
    print(skip(_named(in_line(settings)[0], settings)))


def _named(place: Settings, implied: Settings | None) -> Settings:
    if place is not implied:
        print(f"In {printable(str(place.workspace))}:")
    return place


VERBS: Verbs = {"": _undo, "redo": partial(_undo, redo=True), "list": _list, "show PATH": _show, "skip": _skip}
