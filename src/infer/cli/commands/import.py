# ruff: noqa: N999
"""Usage: infer import tmuxai|ai-webfetch|cliagent|inference-gateway [PATH]

Adds another product's settings, files and conversations to your own, in ~/.infer, and lists what it cannot carry.
It replaces nothing of yours and changes nothing of theirs. Without PATH it looks here:

  tmuxai              ~/.config/tmuxai
  ai-webfetch         ~/.config/tgbot
  cliagent            .cliagent
  inference-gateway   .infer/conversations; its settings need no import
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from infer.app.importing.move import ADDED, Move
from infer.cli.arguments import Arguments, Flag
from infer.cli.listing import print_listing, wants_json
from infer.core.errors import InferError, UsageError
from infer.host.settings.layers import Settings
from infer.host.settings.places import absolute
from infer.host.terminal import ask, tell
from infer.host.terminal.tables import plain

FLAGS = [
    Flag("--dry-run", "Show what would be carried, and write nothing"),
    Flag("-y --yes", "Take this project's cliagent settings as your own without asking"),
]
VERBS = PRODUCTS = ("tmuxai", "ai-webfetch", "cliagent", "inference-gateway")


def run(arguments: Arguments, settings: Settings) -> None:
    name, *paths = arguments.words or [""]
    if (name := name.lower()) not in PRODUCTS or paths[1:]:
        raise UsageError(f"Usage: infer import {'|'.join(PRODUCTS)} [PATH]")
    wants_json(arguments)  # a wrong format must fail before anything is written
    product = import_module(f"infer.app.importing.{name.replace('-', '_')}")
    places = [absolute(path, settings.home, settings.workspace) for path in paths] or product.usual_places(settings)
    if paths and not places[0].exists():
        raise InferError(f"There is no {places[0]}. Name the folder or the file that {name} uses.")
    sources = list(dict.fromkeys(place.resolve() if place.is_dir() else place for place in places))
    is_dry_run = "dry-run" in arguments.flags
    # A rehearsal lets faulty settings stop it before it begins. A faulty conversation costs only itself.
    move = _moved(product, sources, Move(settings, dry_run=is_dry_run or name != "inference-gateway"))
    if not move.items:
        raise InferError(f"Found nothing of {name} in {sources[0]}. Name its place: infer import {name} PATH")
    if name == "cliagent" and _is_a_projects(sources[0], settings):
        _get_consent(move, sources[0], arguments)
    if move.dry_run and not is_dry_run:
        move = _moved(product, sources, Move(settings, dry_run=False))
    print_listing(arguments, [item._asdict() for item in move.items])
    if move.dry_run:
        tell("This was a dry run: nothing was written.")


def _moved(product: ModuleType, sources: list[Path], move: Move) -> Move:
    for source in sources:
        product.bring(move, source)
    return move


def _is_a_projects(source: Path, settings: Settings) -> bool:
    """`.cliagent` may be a link, so the place where it is found counts as well as where it leads."""
    from infer.app.importing import cliagent

    here = (settings.workspace, settings.project.folder)
    return source != (settings.home / cliagent.FOLDER).resolve() and any(
        source.is_relative_to(folder) or source == (folder / cliagent.FOLDER).resolve() for folder in here
    )


def _get_consent(move: Move, source: Path, arguments: Arguments) -> None:
    """A project's files may be a stranger's, and what is imported holds in every project."""
    if not (added := [item.what for item in move.items if item.outcome == ADDED]):
        return
    tell(f"{plain(source)} belongs to this project. As part of your own settings it would:")
    for grant in (*move.grants, f"add {', '.join(added)}"):
        tell(f"  {plain(grant)}")
    is_asked = not arguments.flags.keys() & {"yes", "dry-run"}
    if is_asked and (ask("Import it? [y/N] ") or "").strip().lower() not in ("y", "yes"):
        raise InferError("Nothing was imported. If these settings are yours, run it again with --yes.")
