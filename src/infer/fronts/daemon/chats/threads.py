"""How a chat's conversation goes on: back to the turn that a reply names, or afresh from a summary."""

from infer.app.agent import Agent
from infer.core.context import Context
from infer.core.folds import sources_of
from infer.core.messages import Message, note, user
from infer.host.meter import Meter
from infer.rules.compaction.summary import summary_of

UNKNOWN_WINDOW = 32_000


def mark_end(agent: Agent, job: str) -> None:
    with agent.holding_log():
        agent.ctx.record(note("turn_end", ended=job))


def branch(agent: Agent, job: str) -> bool:
    """Hide what came after the job's turn. False if the log does not have it."""
    ctx = agent.ctx
    with agent.holding_log():
        end = next((index for index, entry in enumerate(ctx.log.entries) if entry.get("ended") == job), None)
        if end is not None and end != len(ctx.log.entries) - 1:
            ctx.record(ctx.log.rewind_note(end))
    return end is not None


def handover(ctx: Context) -> Message:
    """The first message of the conversation that follows this one. Outside text stays outside text in a summary."""
    window = ctx.use(Meter).window or UNKNOWN_WINDOW
    summary = summary_of(ctx, ctx.log.rows, [], "", ctx.settings["compact.summary_max_tokens"], window)
    text = ctx.prompts("channel-rollover", summary=summary)
    return user(text, hidden=True, summary=True, outside=sources_of(*ctx.log.context))
