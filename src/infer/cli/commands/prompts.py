"""Usage: infer prompts list
       infer prompts export FOLDER

`export` writes the built-in prompts to a folder, and keeps any that it has already. Edit them there, then pass
--prompts-dir FOLDER or set prompts.directory.
"""

from pathlib import Path

from infer.cli.arguments import Arguments
from infer.cli.dispatch import Verbs, dispatch
from infer.cli.listing import print_listing
from infer.core.context import Settings
from infer.host.prompts import BUILT_IN, PromptFiles, built_in_names, files_for


def run(arguments: Arguments, settings: Settings) -> int:
    return dispatch("prompts", VERBS, arguments, settings, default="list")


def _list(arguments: Arguments, settings: Settings) -> None:
    prompts = PromptFiles(settings)
    rows = [{"name": name, "source": prompts.source_of(name), "text": prompts(name)} for name in built_in_names()]
    print_listing(arguments, rows, ("name", "source"))


def _export(arguments: Arguments, settings: Settings, destination: str) -> None:
    folder, names = Path(destination), built_in_names()
    folder.mkdir(parents=True, exist_ok=True)
    missing = [name for name in names if not any(file.exists() for file in files_for(name, folder))]
    for name in missing:
        with (folder / f"{name}.md").open("xb") as file:
            file.write((BUILT_IN / f"{name}.md").read_bytes())
    kept = f", and kept the {len(names) - len(missing)} that it had" if missing != names else ""
    print(f"Wrote {len(missing)} prompts to {folder}{kept}. Use them with --prompts-dir {folder}")


VERBS: Verbs = {"list": _list, "export FOLDER": _export}
