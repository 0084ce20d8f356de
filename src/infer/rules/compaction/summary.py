"""The text that stands in for the messages that a compaction hides."""

from infer.core.context import Context
from infer.core.errors import ModelError
from infer.core.folds import Row
from infer.core.messages import text_of, user
from infer.core.model import Request
from infer.core.tokens import tokens_in
from infer.host.secrets import Secrets
from infer.host.text.excerpts import clipped, fair_share, flattened, speaker_of

LONGEST_RESULT = 600  # tokens
SHORTEST_LINE = 25


def summary_of(ctx: Context, rows: list[Row], prompt: list[Row], instructions: str, limit: int, window: int) -> str:
    """By the model. It has at most about `limit` tokens."""
    system = ctx.prompts("compaction", words=limit * 3 // 5, instructions=instructions).strip()
    told = sorted([*rows, *prompt], key=lambda row: (not row.message.get("summary"), row.entry))
    transcript = _transcript(ctx, told, window * 2 // 3 - limit - tokens_in(system))
    summary = text_of(ctx.send(Request(system, [user(transcript)], max_tokens=limit, aside=True))).strip()
    if not summary:
        raise ModelError("The model gave an empty summary. Try again, or with another model.")
    return clipped(summary, limit * 3 // 2)


def excerpts_of(ctx: Context, rows: list[Row], limit: int) -> str:
    return ctx.prompts("compaction-excerpt", excerpt=_transcript(ctx, rows, limit))


def _transcript(ctx: Context, rows: list[Row], tokens: int) -> str:
    """An earlier summary stays whole if it can, and the other messages share the rest."""
    secrets = ctx.use(Secrets)  # masked here, because half a secret would not be recognised later
    secrets.refresh()
    earlier = clipped("".join(f"{text_of(m)}\n\n" for _, m in rows if m.get("summary")), tokens // 2)
    tokens -= tokens_in(earlier)
    lines = []
    for entry, message in rows:
        if not message.get("summary"):
            original = ctx.log.entries[entry]
            is_result = message["role"] == original["role"] == "tool"
            line = secrets.mask(f"[{speaker_of(message)}] {flattened(original if is_result else message)}")
            lines.append(clipped(line, LONGEST_RESULT) if is_result else line)
    share = max(fair_share([tokens_in(line) + 1 for line in lines], tokens), SHORTEST_LINE)
    return earlier + clipped("\n".join(clipped(line, share) for line in lines), tokens)
