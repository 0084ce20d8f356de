"""Another model's work on a saved conversation, such as its title. It is paid for, but is no part of a turn."""

from collections.abc import Iterable

from infer.app.agent import Agent
from infer.app.model import open_model
from infer.core.context import Context
from infer.core.events import Nobody
from infer.core.log import Log
from infer.core.messages import Message, text_of
from infer.host.secrets import Secrets


def open_aside(agent: Agent, model: str) -> Context:
    """It shares no log and no connection with the agent. Close it after use."""
    ctx, settings = agent.ctx, agent.settings.copy()
    aside = Context(
        conversation=ctx.conversation,
        settings=settings,
        user=ctx.user,
        prompts=ctx.prompts,
        log=Log(),
        front=Nobody(),
    )
    aside.model = open_model(settings, model or ctx.model.name)
    aside.rules = [agent.budget]
    return aside


def quoted(aside: Context, messages: Iterable[Message], characters_each: int) -> str:
    """Masked before they are cut, so that no part of a secret is left."""
    secrets = aside.use(Secrets)
    secrets.refresh()
    return "\n\n".join(f"{each['role']}: {secrets.mask(text_of(each))[:characters_each]}" for each in messages)
