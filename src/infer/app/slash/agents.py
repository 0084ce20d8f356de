"""The A2A agents, from inside a chat."""

from infer.app.a2a_verbs import VERBS, init, list_all, show, update
from infer.app.chat import Chat
from infer.host.agents import a2a_agents
from infer.host.settings.load import reload
from infer.host.verbs import choose_verb

WITHOUT_FLAGS = {usage: verb for usage, verb in VERBS.items() if verb not in (init, update)}


def agents(chat: Chat, text: str) -> str:
    verb, words = choose_verb("/agents", WITHOUT_FLAGS, text.split() or ["list"])
    outcome = verb({}, reload(chat.agent.settings), *words)
    if verb not in (list_all, show):
        _apply(chat)
    return outcome


def _apply(chat: Chat) -> None:
    """The change holds in this chat too."""
    settings = chat.agent.settings
    saved = a2a_agents.listed(reload(settings))
    gone = [{"name": name, "enabled": False} for name in a2a_agents.listed(settings) if name not in saved]
    settings.override("agents.agents", [*saved.values(), *gone])
    chat.refresh("infer.kits.a2a")
