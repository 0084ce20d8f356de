"""Who answers, and with what instructions."""

from contextlib import closing

from infer.app.chat import Chat
from infer.app.model import open_model
from infer.app.model.listing import list_models
from infer.app.system_prompt import KEY
from infer.core.context import Settings
from infer.core.slash import first_word
from infer.host.terminal.tables import table
from infer.models.choose import url_is_binding


def model(chat: Chat, text: str) -> str | None:
    name, prompt = first_word(text)
    name = _entry_for(chat.ctx.settings, name) or name
    if message := chat.compose(prompt):
        usual = chat.ctx.model
        with closing(open_model(chat.agent.settings, name)) as chat.ctx.model:
            try:
                chat.send(message)
            finally:
                chat.ctx.model = usual
        return None
    if name:
        chat.change_setting("agent.model", name)
    return f"Model: {chat.ctx.model.name}"


def models(chat: Chat, text: str) -> str:
    choices = list_models(chat.agent.settings, chat.ctx.notify)
    rows = [choice.row(chat.ctx.settings["pricing.currency"]) for choice in choices if choice.matches(text.split())]
    return table(rows) if rows else "No model matches."


def system(chat: Chat, text: str) -> str:
    if not text:
        return chat.settle_system_prompt()
    chat.change_setting("agent.role", "")
    chat.change_setting(KEY, text)
    return "The system prompt is replaced for this conversation."


def _entry_for(settings: Settings, name: str) -> str:
    """`/models` shows an entry's `provider/model`, and whoever types that means the entry, with its key and URL."""
    entries = {} if name in settings["models"] or url_is_binding(settings) else settings["models"]
    return next((each for each, entry in entries.items() if name == f"{entry['provider']}/{entry['model']}"), "")
