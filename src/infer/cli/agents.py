"""Manage the A2A agents that the model can give tasks to.

  infer agents list | show NAME | init
  infer agents add NAME URL
  infer agents add PRESET          browser-agent, mock-agent, google-calendar-agent, documentation-agent, n8n-agent
  infer agents update NAME [--url URL] [--model PROVIDER/MODEL] ...
  infer agents remove | enable | disable NAME

`add` writes agents.yaml in the project if it has .infer/, and in ~/.infer otherwise, with --userspace or with a secret.
"""

from infer.app import a2a_verbs
from infer.cli.arguments import Arguments, Flag
from infer.cli.listing import print_json, wants_json
from infer.cli.verbs import Verbs, dispatch
from infer.host import a2a_agents
from infer.host.settings.layers import Settings
from infer.host.terminal import harmless, tell

FLAGS = [
    Flag("--oci", "Its container image", "IMAGE"),
    Flag("--run", "Start that image on first use"),
    Flag("--no-run", "Do not"),
    Flag("--artifacts-url", "A further server from which its files may be downloaded", "URL"),
    Flag("--environment", "A variable for the container", "NAME=VALUE", repeat=True),
    Flag("--header", "A header for each request", "NAME=VALUE", repeat=True),
]


def run(arguments: Arguments, settings: Settings) -> int:
    for notice in settings.notices:
        tell(notice)
    verbs: Verbs = {
        usage: lambda given, settings, *words, verb=verb: print(harmless(verb(given.flags, settings, *words)))
        for usage, verb in a2a_verbs.VERBS.items()
    }
    if wants_json(arguments):
        verbs = {**verbs, "list": _list_as_json, "show NAME": _show_as_json}
    dispatch("agents", verbs, arguments, settings, default="list")
    return 0


def _list_as_json(arguments: Arguments, settings: Settings) -> None:
    print_json(a2a_verbs.rows(settings))


def _show_as_json(arguments: Arguments, settings: Settings, name: str) -> None:
    print_json(a2a_agents.masked(a2a_agents.find(settings, name)))
