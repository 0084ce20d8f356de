"""Usage: infer undo [--force] [--dry-run] | redo | list | show PATH | skip

Restores the files that the latest turn changed in this folder, and keeps your own edits. Run it again for the turn
before. `redo` takes an undo back, `show` prints a file's old content, and `skip` passes over a turn.
"""

import sys
from functools import partial

from infer.cli.arguments import Arguments, Flag
from infer.cli.listing import print_json, wants_json
from infer.cli.verbs import Verbs, dispatch
from infer.core.context import Settings
from infer.core.errors import UsageError
from infer.host.checkpoints.undo import old_content, skip, standing_turns, table_of_turns, undo
from infer.host.terminal import harmless

FLAGS = [
    Flag("--force", "Restore files even if they have changed since"),
    Flag("--dry-run", "Say what would be done, and change nothing"),
]


def run(arguments: Arguments, settings: Settings) -> int:
    verbs: Verbs = {"": _undo, "redo": partial(_undo, redo=True), "list": _list, "show PATH": _show, "skip": _skip}
    return dispatch("undo", verbs, arguments, settings) or 0


def _undo(arguments: Arguments, settings: Settings, *, redo: bool = False) -> int:
    report = undo(settings, redo=redo, force="force" in arguments.flags, dry_run="dry-run" in arguments.flags)
    print(report.text)
    return 0 if report.complete else 1


def _list(arguments: Arguments, settings: Settings) -> None:
    if wants_json(arguments):
        print_json(standing_turns(settings))
    else:
        print(table_of_turns(settings))


def _show(arguments: Arguments, settings: Settings, path: str) -> None:
    content = old_content(settings, path)
    sys.stdout.buffer.write(harmless(content.decode(errors="replace")).encode() if sys.stdout.isatty() else content)


def _skip(arguments: Arguments, settings: Settings) -> None:
    if "dry-run" in arguments.flags:
        raise UsageError("skip has no dry run. `infer undo list` shows the turn that it would pass over.")
    print(skip(settings))
