"""Usage: infer repl [FIRST MESSAGE]

A chat, line by line. Ctrl-C stops the model, and Ctrl-D or /exit leaves.
"""

from infer.app.profiles import CHAT
from infer.cli.arguments import Arguments
from infer.cli.start import gather_prompt, open_agent
from infer.core.errors import UsageError
from infer.fronts.lines import Lines
from infer.fronts.repl import chat
from infer.host.settings.layers import Settings


def run(arguments: Arguments, settings: Settings) -> int:
    if "json" in arguments.flags:
        raise UsageError("-j is for the pipe, not for a chat.")
    front = Lines(
        stream=True, calls=True, verbose="verbose" in arguments.flags, thinking=settings["agent.show_thinking"]
    )
    first = gather_prompt(arguments)
    with open_agent(arguments, settings, CHAT, front) as agent:
        return chat(agent, front, first)
