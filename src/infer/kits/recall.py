"""Finding what compaction has taken out of the context."""

import math
import re
from typing import Annotated

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.folds import sources_of
from infer.core.log import Log
from infer.core.messages import Message, images_of
from infer.core.tokens import BYTES_PER_TOKEN
from infer.core.tools import Result, tool
from infer.host.meter import Meter
from infer.host.secrets import Secrets
from infer.host.text.excerpts import flattened, speaker_of

MOST_TOKENS = 4000
MOST_HITS = 8
HIT_BYTES = 600


@tool()
def recall(
    ctx: Context,
    query: Annotated[str, "words to look for"] = "",
    entry: Annotated[int, "instead, an entry to read whole"] | None = None,
    page: int = 1,
) -> Result:
    """Search the earlier messages and tool output that were removed or summarised."""
    hidden = _hidden(ctx.log)
    window = ctx.use(Meter).window or math.inf
    size = int(max(min(window / 8, MOST_TOKENS) * BYTES_PER_TOKEN, HIT_BYTES))
    if entry is not None and (entry in hidden or not query.strip()):
        if entry not in hidden:
            raise ToolError(f"Entry {entry} is not among those that were removed. Search with query.")
        return _read(ctx, entry, page, size)
    if not query.strip():
        raise ToolError("Give a query, or the number of an entry.")
    return _search(ctx, hidden, query, size)


def _hidden(log: Log) -> dict[int, Message]:
    shown = {id(message) for message in log.context}
    entries = ((index, log.entries[index]) for index in log.live_indexes())
    return {index: entry for index, entry in entries if entry["role"] != "system" and id(entry) not in shown}


def _read(ctx: Context, index: int, page: int, size: int) -> Result:
    entry = ctx.log.entries[index]
    text = _text(ctx, entry)
    length = _characters(text, size)
    pages = math.ceil(len(text) / length) or 1
    if not 1 <= page <= pages:
        raise ToolError(f"Entry {index} has pages 1 to {pages}.")
    body = f"[entry {index}, {speaker_of(entry)}, page {page} of {pages}]\n{text[(page - 1) * length : page * length]}"
    return Result(body, images=images_of(entry) if page == 1 else (), extra=_marks([entry]))


def _search(ctx: Context, hidden: dict[int, Message], query: str, size: int) -> Result:
    """Rare words count most, whole words more than parts, and the whole phrase more still."""
    texts = {index: flattened(entry) for index, entry in hidden.items() if not _is_recall(entry)}
    words = map(re.escape, dict.fromkeys([query.strip(), *re.findall(r"\w+", query)]))
    scores: dict[int, float] = {}
    best: dict[int, tuple[float, re.Pattern[str]]] = {}
    for pattern in (re.compile(form, re.IGNORECASE) for word in words for form in (rf"{word}(?!\w)", word)):
        found = [index for index, text in texts.items() if pattern.search(text)]
        for index in found:
            weight = math.log(1 + len(texts) / len(found))
            scores[index] = scores.get(index, 0) + weight
            if index not in best or weight > best[index][0]:
                best[index] = weight, pattern
    if not scores:
        return Result("Nothing that was removed matches. Try other words.")
    hits = sorted(scores, key=lambda index: (scores[index], index), reverse=True)[: min(size // HIT_BYTES, MOST_HITS)]
    parts = [
        f"[entry {index}, {speaker_of(hidden[index])}]\n"
        + _around(_text(ctx, hidden[index]), best[index][1], size // len(hits))
        for index in hits
    ]
    if len(scores) > len(hits):
        parts.append(f"[{len(scores) - len(hits)} more match, no better. Add words to narrow the search.]")
    return Result("\n\n".join(parts), extra=_marks([hidden[index] for index in hits]))


def _is_recall(entry: Message) -> bool:
    """Earlier searches would match their own words."""
    return entry.get("name") == "recall" or flattened(entry).startswith("recall(")


def _text(ctx: Context, entry: Message) -> str:
    """Masked before it is cut, because half a secret would not be recognised later."""
    return ctx.use(Secrets).mask(flattened(entry))


def _around(text: str, pattern: re.Pattern[str], size: int) -> str:
    length, found = _characters(text, size), pattern.search(text)
    start = max(min((found.start() if found else 0) - length // 3, len(text) - length), 0)
    return "…" * (start > 0) + text[start : start + length] + "…" * (start + length < len(text))


def _characters(text: str, size: int) -> int:
    """How many of this text's characters take `size` bytes."""
    return size * len(text) // len(text.encode(errors="replace")) if text else size


def _marks(entries: list[Message]) -> dict[str, list[str]] | None:
    return {"outside": sources} if (sources := sources_of(*entries)) else None
