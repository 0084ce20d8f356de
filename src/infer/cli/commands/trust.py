"""Let this project's settings run commands, name URLs, expand variables and loosen rules.

  infer trust             trust the project as it is now, and show what that grants
  infer trust --show      only show it
  infer trust --revoke [FOLDER]
  infer trust list        the projects that you have trusted

A later change to the project's files needs trust again, unless `infer init` or `infer config` made it.
"""

from pathlib import Path

from infer.cli.arguments import Arguments, Flag
from infer.cli.dispatch import Verbs, dispatch
from infer.cli.listing import print_listing
from infer.core.errors import InferError
from infer.host.settings import keys, values
from infer.host.settings.entries import read_settings
from infer.host.settings.layers import Settings
from infer.host.settings.places import find_project
from infer.host.settings.trust import is_trusted, revoke, trust, trusted_projects
from infer.host.terminal.tables import plain

FLAGS = [
    Flag("--revoke", "Stop trusting the project."),
    Flag("--show", "Show what trust would grant, and change nothing."),
]


def run(arguments: Arguments, settings: Settings) -> int:
    return dispatch("trust", {"[FOLDER]": _revoke} if "revoke" in arguments.flags else VERBS, arguments, settings)


def grants(settings: Settings) -> list[str]:
    """What trust lets the project do, a line for each file and setting. Variables are shown unexpanded."""
    project, lines = settings.project, []
    sections = dict(project.files)
    for path in project.guarded:
        lines.append(plain(path.relative_to(project.folder)))
        raw = read_settings(settings.home, path, sections[path])[0] if path in sections else {}
        for key, value in raw.items():
            row, expands = keys.row_of(key), "${" in repr(value)
            if expands or not row.harmless:
                lines.append(f"  {plain('.'.join(key))} = {plain(value if expands else values.mask(row, value))}")
    return lines


def _trust(arguments: Arguments, settings: Settings) -> None:
    lines = grants(settings) or ["The project has no settings files."]
    if "show" not in arguments.flags:
        trust(settings)
        lines.append(f"Trusted {settings.project.folder}. Undo this with `infer trust --revoke`.")
    print("\n".join(lines))


def _revoke(arguments: Arguments, settings: Settings, name: str = "") -> None:
    folder = (settings.workspace / name).resolve() if name else settings.project.folder
    if revoke(settings.home, folder):
        print(f"{folder} is no longer trusted.")
    elif name:
        raise InferError(f"{folder} is not a trusted project. See `infer trust list`.")
    else:
        print(f"{folder} was not trusted.")


def _list(arguments: Arguments, settings: Settings) -> None:
    rows = [{"folder": name, "state": _state(settings.home, Path(name))} for name in trusted_projects(settings.home)]
    print_listing(arguments, rows, empty="No project is trusted.")


def _state(home: Path, folder: Path) -> str:
    if not folder.is_dir():
        return "missing"
    return "trusted" if is_trusted(home, find_project(folder, home)) else "changed"


VERBS: Verbs = {"": _trust, "list": _list}
