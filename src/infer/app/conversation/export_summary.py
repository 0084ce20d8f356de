"""The summary at the top of an export."""

from contextlib import closing

from infer.app.agent import Agent
from infer.app.conversation.aside import open_aside, quoted
from infer.app.conversation.transcript import spoken
from infer.core.errors import InferError
from infer.core.log import Log
from infer.host.text.excerpts import clipped

CHARACTERS_EACH, MOST_TOKENS = 4000, 24_000


def summary_of(agent: Agent, log: Log) -> str:
    """Empty if the model fails, since the export is worth having without it."""
    try:
        with closing(open_aside(agent, agent.settings["export.summary_model"])) as aside:
            room = min(MOST_TOKENS, (aside.model.window or MOST_TOKENS) // 2)
            text = clipped(quoted(aside, spoken(log), CHARACTERS_EACH), room)
            return aside.ask_model(aside.prompts("export-summary"), text).strip()
    except InferError as error:
        agent.ctx.notify(f"The export has no summary. {error}")
        return ""
