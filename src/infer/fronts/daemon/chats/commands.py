"""The only commands that a chat has. None runs a program, or changes a setting or the mode."""

from collections.abc import Callable
from importlib import import_module
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from infer.app.chat import Chat
from infer.core.errors import UsageError
from infer.core.slash import first_word
from infer.fronts.daemon.chats.origin import registered_name
from infer.host.conversations.lookup import clock, find

if TYPE_CHECKING:
    from infer.fronts.daemon.chats.turn import Turn

LISTED = 10
GREETING = "Write to me, or send a photo, a video or a document. Reply to a message to go on from there."


class Command(NamedTuple):
    usage: str
    help: str
    run: Callable[["Turn", str], str]


def command_in(text: str) -> tuple[Command, str] | None:
    """The command and what follows it. /etc/hosts is none."""
    word, rest = first_word(text)
    if not word.startswith("/") or not word[1:].replace("-", "").replace("_", "").isalnum():
        return None
    if word[1:].lower() not in COMMANDS:
        raise UsageError(f"There is no command {word} here. /help lists them.")
    return COMMANDS[word[1:].lower()], rest


def _shared(module: str, name: str) -> Callable[["Turn", str], str]:
    return lambda turn, text: getattr(import_module(f"infer.app.slash.{module}"), name)(Chat(turn.agent), text)


def _help(turn: "Turn", text: str) -> str:
    rows = (f"- /{name} {each.usage}".rstrip() + f": {each.help}" for name, each in COMMANDS.items() if each.help)
    return "\n".join([GREETING, "", *rows, "- /SKILL MESSAGE: use that skill", "", "Prefixes can be combined."])


def _new(turn: "Turn", text: str) -> str:
    turn.go_to(turn.bookmarks.begun_by(turn.job))
    return "Began a new conversation."


def _model(turn: "Turn", name: str) -> str:
    names = list(turn.settings["models"])
    choices = f"Choose among: {', '.join(names)}." if names else "No others are named under `models:`."
    if not name:
        return f"Model: {turn.agent.ctx.model.name}. {choices}"
    if name not in names:
        raise UsageError(f"There is no model {name}. {choices}")
    turn.bookmarks.save(turn.bookmarks.current._replace(model=name))
    return f"Model: {name}"


def _conversations(turn: "Turn", name: str) -> str:
    origin, store = turn.origin, turn.agent.conversation.store
    if registered_name(turn.settings, origin.channel, origin.sender) is None:
        raise UsageError(f"/conversations is for their owner. It needs your {origin.channel}_id in users.yaml.")
    if not origin.is_private:
        raise UsageError("/conversations works only in a private chat, since a group would read them.")
    if name:
        turn.go_to(conversation := find(store, name))
        return f"Now in `{conversation}`. Write to go on."
    rows = [f"- {each.title} ({clock(each.updated)})\n  `{each.id}`" for each in islice(store.recent(), LISTED)]
    return "\n".join([*rows, "", "Go on with one: /conversations ID"]) if rows else "There are no conversations yet."


def _mcp(turn: "Turn", text: str) -> str:
    from infer.kits.mcp.servers import Servers

    return _offer("MCP servers", list(turn.agent.ctx.use(Servers).all), "/mcp", text)


def _skills(turn: "Turn", text: str) -> str:
    from infer.kits.skills.catalog import Catalog

    return _offer("Skills", sorted(turn.agent.ctx.use(Catalog.of).skills), "/skills", text)


def _offer(what: str, names: list[str], command: str, text: str) -> str:
    """With names and a message, these two are prefixes, and do not come here."""
    listing = f"{what}: {', '.join(names) or 'none'}."
    return f"{listing} From a chat they can only be used: {command} NAMES MESSAGE" if names or text else listing


COMMANDS = {
    "start": Command("", "", _help),
    "help": Command("", "show this", _help),
    "new": Command("", "begin a new conversation", _new),
    "stop": Command(
        "", "end what is running", lambda turn, text: "Send /stop by itself." if text else "Nothing is running."
    ),
    "think": Command("MESSAGE", "answer with reasoning", _help),
    "nothink": Command("MESSAGE", "answer without", _help),
    "news": Command("[CATEGORY or SUBJECT]", "a digest of the news", _shared("news", "news")),
    "mail": Command("[HOURS]", "a digest of your unread mail", _shared("mail", "mail")),
    "mcp": Command("[NAMES MESSAGE]", "list or use MCP servers", _mcp),
    "skills": Command("[NAMES MESSAGE]", "list or use skills", _skills),
    "model": Command("[NAME]", "show or change the model", _model),
    "cost": Command("", "tokens and money in this conversation", _shared("context", "cost")),
    "conversations": Command("[ID]", "list your conversations, or go on with one", _conversations),
}
