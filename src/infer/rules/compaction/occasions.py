"""The three occasions for compacting: the context is nearly full, the provider refused it, or the user asks."""

import re
from collections.abc import Callable

from infer.core.context import Context
from infer.core.errors import ContextOverflow
from infer.core.folds import Row
from infer.core.log import is_prompt
from infer.core.messages import Message
from infer.host.meter import Meter, size_of
from infer.rules.compaction.shrink import Shrinking

STATED_WINDOW = (
    r"(?:(?:context|prompt) (?:length|size|window)(?: is| of)?|allowed|limit of|tokens >)[ (:]*(\d[\d,]{3,})"
)
SMALLEST_GUESS = 4096
ESTIMATE_ERROR = 1.3  # how far too high an estimate may be
WITHDRAWN = "The prompt was set aside. Send less, or pick a model with a larger context with -m."


def make_room(ctx: Context) -> None:
    meter, prompt = ctx.use(Meter), _current_prompt(ctx)
    _refuse_oversize(ctx, prompt, ESTIMATE_ERROR)
    shrinking = Shrinking(ctx, meter.window or 2 * max(meter.used(), SMALLEST_GUESS), prompt)
    too_many = meter.has_too_many_messages()
    if (too_many or shrinking.is_worthwhile()) and (report := shrinking.run(must_summarise=too_many)):
        ctx.notify(report)


def recover(ctx: Context, overflow: ContextOverflow, retry: Callable[[], Message]) -> Message:
    meter, prompt = ctx.use(Meter), _current_prompt(ctx)
    too_much = meter.used() * 3 // 4
    stated = re.search(STATED_WINDOW, str(overflow), re.IGNORECASE)
    window = int(stated[1].replace(",", "")) if stated else max(too_much, SMALLEST_GUESS)
    window = meter.learned[ctx.model.name] = min(window, meter.model_window or window)
    if stated:
        _refuse_oversize(ctx, prompt, 1)
        # A refusal below the window shows that the meter reads low, or that room is reserved for the reply.
        meter.learned[ctx.model.name] = min(window, max(meter.used(), window * 3 // 4))
    if report := Shrinking(ctx, min(window, too_much), prompt).run(must_summarise=True):
        ctx.notify(report)
        try:
            return retry()
        except ContextOverflow as again:
            overflow = again
    if not stated:
        del meter.learned[ctx.model.name]  # the guess was no good
    cause = str(overflow).partition("\n")[0]
    if _withdraw(ctx, prompt):
        raise ContextOverflow(f"{cause}\n{WITHDRAWN}")
    raise ContextOverflow(f"{cause}\nIt is too big even when compacted. Go on with -c, and a larger model with -m.")


def on_demand(ctx: Context, instructions: str) -> str:
    meter = ctx.use(Meter)
    size = max(meter.used(), SMALLEST_GUESS)
    shrinking = Shrinking(ctx, min(meter.window or size, size), None)
    report = shrinking.run(must_summarise=True, instructions=instructions, may_excerpt=False)
    return report or "There is nothing to compact yet."


def _current_prompt(ctx: Context) -> Row | None:
    return next((row for row in reversed(ctx.log.rows) if is_prompt(row.message)), None)


def _refuse_oversize(ctx: Context, prompt: Row | None, tolerance: float) -> None:
    meter = ctx.use(Meter)
    size, window = meter.preamble() + (size_of(prompt.message) if prompt else 0), meter.model_window
    if window and size > window * tolerance and _withdraw(ctx, prompt):
        raise ContextOverflow(
            f"The prompt takes about {size:,} tokens, and the window of {ctx.model.name} is {window:,}.\n{WITHDRAWN}"
        )


def _withdraw(ctx: Context, prompt: Row | None) -> bool:
    """Hide a prompt that got no reply, so that the conversation can go on without it."""
    if prompt is None or any(entry["role"] == "assistant" for entry in ctx.log.turn()):
        return False
    ctx.record(ctx.log.rewind_note(prompt.entry))
    return True
