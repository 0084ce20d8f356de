"""Usage: infer acp

Serve an editor over the Agent Client Protocol, on stdin and stdout. The editor starts this command.
Flags such as -m apply to every session.
"""

import asyncio
import os
import stat

from infer.app.agent import Agent
from infer.app.profiles import CHAT
from infer.cli.arguments import Arguments
from infer.cli.start import open_agent
from infer.core.errors import UsageError
from infer.core.events import Front
from infer.host import extras
from infer.host.settings.layers import Settings


def run(arguments: Arguments, settings: Settings) -> None:
    modes = [os.fstat(stream).st_mode for stream in (0, 1)]
    if arguments.words or not all(stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) for mode in modes):
        raise UsageError("`infer acp` takes no prompt, and talks to an editor through pipes. See docs/editors.md.")
    extras.require("acp", "Serving an editor")
    from infer.fronts.acp.server import serve

    def open_conversation(settings: Settings, front: Front, conversation: str) -> Agent:
        return open_agent(arguments._replace(flags={"session-id": conversation}), settings, CHAT, front)

    asyncio.run(serve(settings, open_conversation))
