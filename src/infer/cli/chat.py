"""Usage: infer chat [FIRST MESSAGE]

The full-screen chat. /help lists its commands. Where the terminal cannot show it, this is `infer repl`.
"""

import sys
from typing import TYPE_CHECKING

from infer.cli.arguments import Arguments
from infer.cli.commands import module_of
from infer.core.events import Front
from infer.host.settings.layers import Settings

if TYPE_CHECKING:
    from infer.app.chat import Chat


def run(arguments: Arguments, settings: Settings) -> int:
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or settings.env.get("TERM", "dumb") in ("dumb", "unknown", ""):
        return int(module_of("repl").run(arguments, settings))
    from infer.fronts.chat.app import ChatApp

    # Both run on the chat's worker, once the screen is up.
    def open_chat(front: Front) -> "Chat":
        from infer.app.chat import Chat
        from infer.app.profiles import CHAT
        from infer.cli.start import open_agent

        return Chat(open_agent(arguments, settings, CHAT, front))

    def send_first(chat: "Chat") -> None:
        from infer.cli.start import gather, has_prompt, prompt_for

        if has_prompt(arguments, given := gather(arguments)):
            chat.send(prompt_for(chat.agent, arguments, given))

    app = ChatApp(settings, open_chat, send_first)
    app.run()
    return app.return_code or 0
