"""What a conversation holds, and what it has cost."""

from infer.app.chat import Chat
from infer.core.messages import Message, calls_of, text_of
from infer.core.usage import totals, totals_by_model
from infer.host.meter import context_use
from infer.host.terminal.tables import plain
from infer.host.text.wording import shortened
from infer.rules import compaction

BAR_CELLS = 20
PREVIEW = 80


def context(chat: Chat, text: str) -> str:
    chat.settle_system_prompt()
    lines = [f"{message['role']:9} {_preview(message)}" for message in chat.ctx.log.context]
    return "\n".join([*lines, context_bar(*context_use(chat.ctx))])


def context_bar(used: int, window: int | None) -> str:
    if not window:
        return f"about {used:,} tokens; the model's window is unknown"
    filled = min(round(BAR_CELLS * used / window), BAR_CELLS)
    return f"{'█' * filled}{'░' * (BAR_CELLS - filled)} {used / window:.0%}, about {used:,} of {window:,} tokens"


def compact(chat: Chat, text: str) -> str:
    with chat.agent.holding_log():
        return compaction.compact(chat.ctx, text)


def cost(chat: Chat, text: str) -> str:
    entries, currency = chat.ctx.log.entries, chat.ctx.settings["pricing.currency"]
    lines = [f"{model}: {used.text(currency)}" for model, used in totals_by_model(entries).items()]
    total = [f"In all: {totals(entries).text(currency)}"] * (len(lines) > 1)
    return "\n".join([*lines, *total]) or "Nothing has been spent yet."


def _preview(message: Message) -> str:
    calls = (f"{call.name}({call.raw_arguments[:PREVIEW]})" for call in calls_of(message))
    return shortened(plain(" ".join([text_of(message)[: 4 * PREVIEW], *calls])), PREVIEW)
