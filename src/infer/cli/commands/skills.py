"""Usage: infer skills [list]
       infer skills info NAME
       infer skills validate
       infer skills install SOURCE [--user] [--overwrite]
       infer skills uninstall NAME [--user]
       infer skills load NAMES
       infer skills unload NAMES | --all

`load` and `unload` act on the latest conversation in this folder, or the one that --session-id or -S names.

  infer skills install skill-creator                 from github.com/inference-gateway/skills
  infer skills install anthropics/pdf --user         from github.com/anthropics/skills
  infer skills install https://github.com/acme/tools/tree/main/skills/deploy
  infer skills install git@git.example.com:team/skills.git#deploy
"""

from infer.app.agent import Agent
from infer.app.conversation import LATEST
from infer.app.profiles import CODING
from infer.app.skills import verbs
from infer.app.without_model import NoModel
from infer.cli.arguments import Arguments, Flag
from infer.cli.dispatch import Verbs, dispatch
from infer.cli.listing import print_either, print_listing
from infer.core.errors import UsageError
from infer.fronts.lines import Lines
from infer.host.settings.layers import Settings
from infer.kits.skills import names_in
from infer.kits.skills.catalog import Catalog

FLAGS = [
    Flag("--user", "Install to ~/.infer/skills, not to the project"),
    Flag("--overwrite", "Replace an installed skill of the same name"),
    Flag("--all", "Unload every skill"),
]


def run(arguments: Arguments, settings: Settings) -> int:
    return dispatch("skills", VERBS, arguments, settings, default="list")


def _list(arguments: Arguments, settings: Settings) -> None:
    catalog = Catalog(settings)
    print_either(arguments, [verbs.facts(skill) for skill in catalog.skills.values()], verbs.overview(catalog))


def _info(arguments: Arguments, settings: Settings, name: str) -> None:
    skill = Catalog(settings).find(name)
    print_either(arguments, verbs.details(skill), verbs.info(skill))


def _validate(arguments: Arguments, settings: Settings) -> bool:
    rows = verbs.findings(Catalog(settings))
    print_listing(arguments, rows, empty=verbs.NONE)
    return any(row["status"] == "invalid" for row in rows)


def _load(arguments: Arguments, settings: Settings, names: str) -> str:
    with _conversation(arguments, settings) as agent:
        return verbs.load(agent, names_in(names))


def _unload(arguments: Arguments, settings: Settings, names: str = "") -> str:
    if bool(names) == ("all" in arguments.flags):
        raise UsageError("Usage: infer skills unload NAMES | --all")
    with _conversation(arguments, settings) as agent:
        return verbs.unload(agent, names_in(names))


def _conversation(arguments: Arguments, settings: Settings) -> Agent:
    resume = arguments.flags.get("session-id") or LATEST * (not settings["session"])
    return Agent(settings, CODING, Lines(), resume=resume, model=NoModel())


VERBS: Verbs = {
    "list": _list,
    "info NAME": _info,
    "validate": _validate,
    "install SOURCE": lambda arguments, settings, source: verbs.install(settings, source, arguments.flags),
    "uninstall NAME": lambda arguments, settings, name: verbs.uninstall(settings, name, arguments.flags),
    "load NAMES": _load,
    "unload [NAMES]": _unload,
}
