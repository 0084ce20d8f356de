"""The A2A agents, from inside a chat."""

from infer.app.a2a_verbs import VERBS
from infer.app.chat import Chat
from infer.core.errors import UsageError
from infer.host import a2a_agents
from infer.host.settings.load import reload

WITHOUT_FLAGS = [usage for usage in VERBS if usage not in ("init", "update NAME")]


def agents(chat: Chat, text: str) -> str:
    verb, *words = text.split() or ["list"]
    for usage in WITHOUT_FLAGS:
        name, *wanted = usage.split()
        if name == verb and len(wanted) - usage.count("[") <= len(words) <= len(wanted):
            outcome = VERBS[usage]({}, reload(chat.agent.settings), *words)
            if verb not in ("list", "show"):
                _apply(chat)
            return outcome
    raise UsageError(f"Usage: /agents [{' | '.join(WITHOUT_FLAGS)}]")


def _apply(chat: Chat) -> None:
    """The change holds in this chat too."""
    settings = chat.agent.settings
    saved = a2a_agents.listed(reload(settings))
    gone = [{"name": name, "enabled": False} for name in a2a_agents.listed(settings) if name not in saved]
    settings.override("agents.agents", [*saved.values(), *gone])
    chat.refresh("infer.kits.a2a")
