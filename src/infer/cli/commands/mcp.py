"""Usage: infer mcp [list]
       infer mcp status|tools|load [NAME]
       infer mcp add|update NAME URL
       infer mcp add|update NAME -- COMMAND [ARGUMENT...]
       infer mcp remove|enable|disable|login|logout NAME

`list` starts nothing. `status` connects to each server that is on, and exits with 1 if one fails.
`reload` and `unload [NAME]` act on open connections, so they belong in a chat, after /mcp.

  infer mcp add docs https://mcp.example.com/mcp --header 'Authorization: Bearer ${DOCS_TOKEN}'
  infer mcp add files -- npx -y @modelcontextprotocol/server-filesystem .
"""

from infer.app.profiles import CODING
from infer.app.without_model import open_without_model
from infer.cli.arguments import Arguments, Flag
from infer.cli.listing import print_listing
from infer.fronts.lines import Lines, print_answer
from infer.host.settings.layers import Settings
from infer.kits.mcp.editing import OPTIONS
from infer.kits.mcp.verbs import NONE, VERBS, Verbs

__all__ = ["FLAGS", "VERBS", "run"]

FLAGS = [Flag(f"--{name}", help_text, value, repeat=True) for name, (value, help_text) in OPTIONS.items()]


def run(arguments: Arguments, settings: Settings) -> int:
    options = {name: arguments.flags[name] for name in OPTIONS if name in arguments.flags}
    with open_without_model(settings, CODING, Lines()) as agent:
        outcome = Verbs(agent.ctx, agent.settings, options).run(arguments.words)
    if isinstance(outcome, str):
        print_answer(outcome)
        return 0
    print_listing(arguments, outcome, empty=NONE)
    return int(any(row.get("status") == "failed" for row in outcome))
