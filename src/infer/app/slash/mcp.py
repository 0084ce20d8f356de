"""/mcp. With names and a prompt after it, it is a prefix, which the extension reads."""

import shlex

from infer.app.chat import Chat
from infer.core.errors import UsageError
from infer.host.terminal.tables import table
from infer.kits.mcp.editing import OPTIONS, Options
from infer.kits.mcp.servers import Servers
from infer.kits.mcp.verbs import NONE, VERBS, Verbs


def mcp(chat: Chat, text: str) -> str:
    agent, servers = chat.agent, chat.ctx.use(Servers)
    words, options = _parse(text)
    verbs = Verbs(chat.ctx, agent.settings, options)
    if len(words) == 1 and words[0] not in VERBS and words[0].split(",")[0] in servers.all:
        for name in servers.checked(words[0]):
            verbs.load(name)
        words = ["list"]
    outcome = verbs.run(words)
    servers.update_kits()
    chat.refresh("infer.kits.mcp")
    return outcome if isinstance(outcome, str) else table(outcome) if outcome else NONE


def _parse(text: str) -> tuple[list[str], Options]:
    try:
        rest = iter(shlex.split(text))
    except ValueError:
        raise UsageError("A quotation mark is not closed.") from None
    words: list[str] = []
    options: Options = {}
    for word in rest:
        name, sign, value = word.removeprefix("--").partition("=")
        if word == "--":
            words += rest
        elif word.startswith("--") and name in OPTIONS:
            options.setdefault(name, []).append(value if sign else next(rest, ""))
        else:
            words.append(word)
    return words, options
