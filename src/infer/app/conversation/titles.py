"""Titles that a model writes."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress

from infer.app.agent import Agent
from infer.app.conversation.aside import open_aside, quoted
from infer.app.conversation.transcript import spoken
from infer.core.context import Context
from infer.core.errors import Cancelled, InferError
from infer.core.log import Log
from infer.core.messages import note, text_of, user
from infer.core.model import Request
from infer.host.conversations.store import Store
from infer.host.conversations.summary import title_of
from infer.host.terminal import harmless

LENGTH = 50
OPENING_MESSAGES, CHARACTERS_EACH = 6, 1000
MAX_TOKENS = 500  # some models reason even when told not to


def name_in_background(agent: Agent) -> None:
    """Call it after each turn where somebody is watching. It returns at once, and asks once in a chat at most."""
    conversation, log = agent.conversation, agent.ctx.log
    is_wanted = (
        conversation.saves and conversation.is_stored and agent.settings["conversation.title_generation.enabled"]
    )
    if is_wanted and not title_of(log.entries)[1] and any(entry["role"] == "assistant" for entry in spoken(log)):
        agent.ctx.use(_Naming).begin(agent)


def write_title(agent: Agent, conversation: str, notify: Callable[[str], None]) -> str:
    """Give a saved conversation the model's title. Returns the title that it then has."""
    with closing(open_aside(agent, agent.settings["conversation.title_generation.model"])) as aside:
        return _write_title(aside, agent.conversation.store, conversation, notify)


class _Naming:
    """The thread shares no log and no connection with the chat, and adds to the file as another process would."""

    def __init__(self, ctx: Context) -> None:
        self._has_begun = False

    def begin(self, agent: Agent) -> None:
        if not self._has_begun:
            self._has_begun = True
            threading.Thread(target=self._name, args=(agent,), daemon=True).start()

    def _name(self, agent: Agent) -> None:
        with suppress(InferError, OSError, Cancelled):  # the opening words go on serving
            write_title(agent, agent.conversation.id, lambda text: None)


def _write_title(aside: Context, store: Store, conversation: str, notify: Callable[[str], None]) -> str:
    opening = spoken(Log(store.open(conversation, notify).read()))[:OPENING_MESSAGES]
    text = quoted(aside, opening, CHARACTERS_EACH)
    system = aside.prompts("title", length=LENGTH)
    reply = aside.send(Request(system, [user(text)], thinking="off", max_tokens=MAX_TOKENS, aside=True))
    with store.editing(conversation, notify) as log:
        for bill in aside.log.entries:
            log.append(bill)
        if title := _tidied(text_of(reply)):
            log.append(note("title", title, by="model"))
        return title_of(log.entries)[0]


def _tidied(reply: str) -> str:
    line = harmless(reply).strip().partition("\n")[0].strip("#* ").removeprefix("Title:")
    title = " ".join(line.strip("\"'`“”*. ").split())
    return title if len(title) <= LENGTH else title[: LENGTH + 1].rsplit(" ", 1)[0][:LENGTH]
