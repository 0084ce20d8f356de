"""Usage: infer repl [FIRST MESSAGE]

A chat, line by line. Ctrl-C stops the model, and Ctrl-D or /exit leaves.
"""

from collections.abc import Iterable
from functools import partial

from infer.app.chat import Chat
from infer.app.profiles import CHAT, Profile
from infer.cli.arguments import Arguments
from infer.cli.start import begin_chat, gather, open_agent
from infer.core.errors import UsageError
from infer.core.slash import SlashCommand
from infer.fronts.repl import Repl
from infer.host.settings.layers import Settings


def run(
    arguments: Arguments, settings: Settings, profile: Profile = CHAT, commands: Iterable[SlashCommand] = ()
) -> int:
    if "json" in arguments.flags:
        raise UsageError("-j is for the pipe, not for a chat.")
    front = Repl.configured(settings, arguments.flags, stream=True, calls=True)
    given = gather(arguments)
    with Chat(open_agent(arguments, settings, profile, front), commands) as chat:
        return front.run(chat, partial(begin_chat, arguments, given))
