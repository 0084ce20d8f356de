"""One compaction: what is masked, what is summarised, and what stays."""

import math
from collections.abc import Iterable
from itertools import takewhile

from infer.core.context import Context
from infer.core.errors import ModelError
from infer.core.folds import Row, masked, sources_of, steps_of
from infer.core.messages import Message, images_of, note, text_of, user
from infer.core.model import Request
from infer.core.todos import checklist, todos_of
from infer.core.tokens import request_tokens, tokens_in
from infer.host.meter import Meter, size_of
from infer.host.text.excerpts import clipped, fair_share
from infer.host.text.wording import counted
from infer.rules.compaction.summary import excerpts_of, summary_of

WORTH_MASKING = 60  # tokens
SHORTEST_SUMMARY = 60
LEAST_ROOM = 600
DENSEST = 2  # the most real tokens to one estimated that is believed

Step = list[Row]


class Shrinking:
    """Sizes are estimated tokens. `room` is how many may stand beside the system prompt, the tools and the prompt.

    At most half of it is filled afterwards, so that the provider's cache is not broken again soon.
    """

    def __init__(self, ctx: Context, window: int, prompt: Row | None) -> None:
        self._ctx = ctx
        self._meter = meter = ctx.use(Meter)
        self._used = meter.used()
        self._density = min(self._used / max(meter.estimate(), 1), DENSEST)
        self._window = window / self._density
        self._pinned = [prompt] if prompt else []
        self._fixed = meter.preamble() + _size(self._pinned)
        free = self._window - self._fixed
        self._room = int(max(self._window * meter.share - self._fixed, free / 2, LEAST_ROOM))
        self._steps = [step for step in steps_of(ctx.log.rows) if step[0] is not prompt]

    def is_worthwhile(self) -> bool:
        """Not so where a long prompt is what fills the window."""
        return self._excess(self._room) >= 0

    def run(self, *, must_summarise: bool, instructions: str = "", may_excerpt: bool = True) -> str:
        """A line on what was done; empty if nothing would shrink. Without `may_excerpt`, a failure is raised."""
        settings = self._ctx.settings["compact"]
        shortened = self._shorten_latest()
        recent = min(settings["keep_recent"], settings["max_messages"] // 2 or settings["keep_recent"])
        tail = self._tail(recent)
        masks = self._masks(self._steps[: len(self._steps) - max(len(tail), 1)]) | shortened
        freed = _size(self._ctx.log.rows) - _size(masked(self._ctx.log.rows, masks))
        hidden: list[Row] = []
        if must_summarise or freed < self._excess(self._room // 2):
            hidden = self._between(self._head(settings["keep_first_messages"]), tail)
            if not hidden and not masks:
                hidden = self._between([], self._tail(1))
        done = []
        break_even = self._break_even(freed + _size(masked(hidden, masks)))
        if hidden and break_even > SHORTEST_SUMMARY:
            text, deed = self._stand_in(hidden, instructions, may_excerpt)
            if size_of(user(text)) < break_even:
                self._ctx.record(self._note(hidden, text))
                done.append(deed)
        if not done and freed <= self._price_of_recall():
            return ""
        if texts := {self._ctx.log.name_of(e): masks[e] for e, _ in self._ctx.log.rows if e in masks}:
            self._ctx.record(note("mask", texts=texts, loads=["recall"]))
            done.append(f"masked {counted(len(texts), 'output')}")
        sizes = f"from {self._used:,} to about {self._meter.used():,} tokens"
        return f"Compacted the context {sizes}: {' and '.join(done)}." if done else ""

    def _excess(self, allowed: int) -> float:
        return self._used / self._density - self._fixed - allowed

    def _shorten_latest(self) -> dict[int, str]:
        """The model has not read the latest results yet, so they are cut only if they crowd out all else."""
        if not self._steps or _size(step := self._steps[-1]) <= self._room // 2:
            return {}
        results = step[1:]
        share = fair_share([_size([row]) for row in results], self._room // 2 - _size(step[:1]))
        texts = {}
        for entry, message in results:
            if size_of(message) > max(share, WORTH_MASKING):
                notice = self._ctx.prompts("compaction-shortened", entry=entry)
                tokens = max(share - tokens_in(notice) - 10, 10)
                texts[entry] = f"{clipped(text_of(self._ctx.log.entries[entry]), tokens)}\n{notice}"
        self._steps[-1] = masked(step, texts)
        return texts

    def _masks(self, steps: list[Step]) -> dict[int, str]:
        texts = {}
        for entry, message in (row for step in steps for row in step):
            is_output = message["role"] == "tool" and size_of(message) > WORTH_MASKING
            if is_output or (message["role"] == "user" and images_of(message)):
                notice = self._ctx.prompts("compaction-masked", entry=entry)
                texts[entry] = notice if is_output else f"{text_of(message)}\n{notice}"
        return texts

    def _head(self, messages: int) -> list[Step]:
        opening = takewhile(lambda step: not step[0].message.get("summary"), steps_of(self._ctx.log.rows))
        return _within(opening, messages, self._room // 10)

    def _tail(self, messages: int) -> list[Step]:
        latest = takewhile(lambda step: not step[0].message.get("summary"), reversed(self._steps))
        tail = _within(latest, messages, self._room // 4)
        return tail or [step for step in self._steps[-1:] if _size(step) <= self._room * 2 // 3]

    def _between(self, head: list[Step], tail: list[Step]) -> list[Row]:
        """The rows to summarise; none if that would be only an earlier summary."""
        kept = {step[0].entry for step in head + tail}
        rows = [row for step in self._steps if step[0].entry not in kept for row in step]
        return [] if all(row.message.get("summary") for row in rows) else rows

    def _break_even(self, freed: int) -> float:
        """The size from which a summary is no gain."""
        return math.inf if self._meter.has_too_many_messages() else freed - self._price_of_recall()

    def _price_of_recall(self) -> int:
        """The first compaction adds a tool to every request."""
        ctx = self._ctx
        with_recall = Request(ctx.system, [], ctx.tools.offered([*ctx.log.kits, "recall"]))
        return request_tokens(with_recall) - self._meter.preamble()

    def _stand_in(self, hidden: list[Row], instructions: str, may_excerpt: bool) -> tuple[str, str]:
        """The text that would replace the rows, and the words that report it."""
        messages = counted(len(hidden), "message")
        limit = max(min(self._ctx.settings["compact.summary_max_tokens"], self._room // 5), SHORTEST_SUMMARY)
        window = int(max(self._window, 2 * LEAST_ROOM))
        try:
            summary = summary_of(self._ctx, hidden, self._pinned, instructions, limit, window)
            deed = f"summarised {messages}"
        except ModelError:
            if not may_excerpt:
                raise
            summary = excerpts_of(self._ctx, hidden, limit)
            deed = f"cut {messages} down to excerpts, as the model gave no summary"
        summary = f"{summary}\n\n{checklist(todos_of(self._ctx.log))}".strip()
        return self._ctx.prompts("compaction-summary", summary=summary), deed

    def _note(self, hidden: list[Row], text: str) -> Message:
        log = self._ctx.log
        gone = {row.entry for row in hidden}
        keeps = [log.name_of(step[0].entry) for step in steps_of(log.rows) if step[0].entry not in gone]
        outside = sources_of(*(row.message for row in hidden))
        return note("compaction", text, keeps=keeps, loads=["recall"], **{"outside": outside} if outside else {})


def _within(steps: Iterable[Step], messages: int, tokens: int) -> list[Step]:
    """The first steps, up to so many messages and tokens."""
    taken = []
    for step in steps:
        tokens -= _size(step)
        if messages <= 0 or tokens < 0:
            break
        messages -= len(step)
        taken.append(step)
    return taken


def _size(rows: list[Row]) -> int:
    return sum(size_of(row.message) for row in rows)
