"""`/name PROMPT` in a chat. As a command it gives way to every other of its name."""

from functools import partial
from typing import TYPE_CHECKING

from infer.app.typed.prefixes import split_prefixes
from infer.core.context import Context
from infer.core.messages import Message
from infer.core.slash import SlashCommand
from infer.kits.skills.catalog import Catalog

if TYPE_CHECKING:
    from infer.app.chat import Chat


def commands(ctx: Context) -> list[SlashCommand]:
    skills = ctx.use(Catalog.of).skills.values() if ctx.settings["agent.skills.enabled"] else ()
    return [SlashCommand((each.name,), "[PROMPT]", each.description[:70], partial(_use, each.name)) for each in skills]


def _use(name: str, chat: "Chat", text: str) -> Message | None:
    rest, keys = split_prefixes(chat.agent, text)
    prompt = chat.compose(rest or chat.ctx.prompts("skill-alone", name=name))
    return prompt and prompt | keys | {"skills": [name, *keys.get("skills", ())]}
