"""Usage: infer chat [FIRST MESSAGE]

The full-screen chat. /help lists its commands. Where the terminal cannot show it, this is `infer repl`.
"""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from infer.app.profiles import CHAT, Profile
from infer.cli.arguments import Arguments, Flag
from infer.cli.commands import module_of
from infer.core.events import Front
from infer.host.settings.layers import Settings

if TYPE_CHECKING:
    from infer.app.chat import Chat
    from infer.app.conversation import Conversation
    from infer.fronts.chat.app import ChatApp

FLAGS = [
    Flag("--web", "Serve the chat to browser tabs", setting="web.enabled"),
    Flag("--no-web", "Stay in the terminal", setting="web.enabled", switch_to=False),
    Flag("--host", "The address that --web listens on", "ADDRESS", "web.host"),
    Flag("--port", "Its port; 0 takes a free one", "N", "web.port"),
    Flag("--subagent", "Work for the agent that opened this pane (infer passes this itself)", "FOLDER"),
]
BROWSER_TAB = "infer-web"  # what TERM_PROGRAM is there


def run(arguments: Arguments, settings: Settings) -> int:
    if folder := arguments.flags.get("subagent"):
        from infer.fronts.pair.subagent import serve_parent

        return serve_parent(Path(folder), settings)
    if settings["web.enabled"]:
        from infer.cli.browser import serve_tabs

        return serve_tabs(arguments, settings, BROWSER_TAB)
    if not has_screen(settings):
        return int(module_of("repl").run(arguments, settings))
    from infer.fronts.chat.early import EarlyInput

    gc.disable()  # until the first frame: loading Textual leaves next to nothing to collect
    with EarlyInput() as early:
        from infer.fronts.chat.app import ChatApp
        from infer.fronts.web.inside import TabApp

    kind = TabApp if settings.env.get("TERM_PROGRAM") == BROWSER_TAB else ChatApp
    return on_screen(arguments, settings, CHAT, kind, early.text)


def has_screen(settings: Settings) -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and settings.env.get("TERM", "") not in ("dumb", "unknown", "")


def on_screen(
    arguments: Arguments, settings: Settings, profile: Profile, kind: type["ChatApp"], draft: str = ""
) -> int:
    from infer.models.choose import configured_name

    if not configured_name(settings) and not (settings.untrusted and settings.untrusted.names_url):
        from infer.fronts.chat.first_run import set_up_model

        settings = set_up_model(settings)

    # Both run on the chat's worker, once the screen is up.
    def open_chat(front: Front) -> "Chat":
        from infer.app.chat import Chat
        from infer.cli.start import open_agent

        return Chat(open_agent(arguments, settings, profile, front))

    def send_first(chat: "Chat") -> str:
        from infer.cli.start import begin_chat, gather

        return begin_chat(arguments, gather(arguments), chat)

    app = kind(settings, open_chat, send_first)
    app.main.draft = draft
    status = app.run_to_end()
    if status == 0 and profile is CHAT and app.main.chat:
        _say_how_to_go_on(app.main.chat.agent.conversation)
    return status


def _say_how_to_go_on(conversation: "Conversation") -> None:
    """The transcript has gone with the screen."""
    if conversation.saves and conversation.is_stored and conversation.log.live:
        print(f"To go on: infer chat --session-id {conversation.id}")
