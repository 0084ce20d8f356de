"""Manage the A2A agents that the model can give tasks to.

  infer agents list | show NAME | init
  infer agents add NAME URL
  infer agents add PRESET          browser-agent, mock-agent, google-calendar-agent, documentation-agent, n8n-agent
  infer agents update NAME [--url URL] [--model PROVIDER/MODEL] ...
  infer agents remove | enable | disable NAME

`add` writes agents.yaml in the project if it has .infer/, and in ~/.infer otherwise, with --userspace or with a secret.
"""

from infer.app.a2a_verbs import VERBS, list_all, rows, show
from infer.cli.arguments import Arguments, Flag
from infer.cli.listing import print_json, wants_json
from infer.host.agents import a2a_agents
from infer.host.settings.layers import Settings
from infer.host.terminal import harmless, tell
from infer.host.verbs import choose_verb

FLAGS = [
    Flag("--oci", "Its container image", "IMAGE"),
    Flag("--run", "Start that image on first use"),
    Flag("--no-run", "Do not"),
    Flag("--artifacts-url", "A further server from which its files may be downloaded", "URL"),
    Flag("--environment", "A variable for the container", "NAME=VALUE", repeat=True),
    Flag("--header", "A header for each request", "NAME=VALUE", repeat=True),
]


def run(arguments: Arguments, settings: Settings) -> None:
    for notice in settings.notices:
        tell(notice)
    as_json = wants_json(arguments)
    verb, words = choose_verb("infer agents", VERBS, arguments.words or ["list"])
    if as_json and verb is list_all:
        print_json(rows(settings))
    elif as_json and verb is show:
        print_json(a2a_agents.masked(a2a_agents.find(settings, *words)))
    else:
        print(harmless(verb(arguments.flags, settings, *words)))
