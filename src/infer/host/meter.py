"""How full the model's window is."""

from infer.core.context import Context
from infer.core.messages import Message
from infer.core.model import Request
from infer.core.tokens import message_tokens, request_tokens

PER_CALL = 30  # the markup that a chat template puts round a call and its result


def size_of(message: Message) -> int:
    return message_tokens(message) + PER_CALL * len(message.get("tool_calls") or ())


class Meter:
    """Counts each message once, and starts over only when a note has rewritten the context."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.learned: dict[str, int] = {}  # by model: the window that an overflow error revealed
        self._preamble: tuple[object, int] = (None, 0)
        self._start_over()

    @property
    def model_window(self) -> int | None:
        return self.learned.get(self._ctx.model.name) or self._ctx.model.window

    @property
    def window(self) -> int | None:
        sizes = (self.model_window, self._ctx.settings["compact.max_tokens"])
        return min((size for size in sizes if size and size > 0), default=None)

    @property
    def share(self) -> float:
        """The part of the window that may fill before it is compacted."""
        return float(min(max(self._ctx.settings["compact.auto_at"], 10), 100) / 100)

    def preamble(self) -> int:
        """The estimate for the system prompt and the tools."""
        ctx = self._ctx
        if (key := (ctx.system, ctx.log.kits, len(ctx.tools.kits))) != self._preamble[0]:
            self._preamble = key, request_tokens(Request(ctx.system, [], ctx.tools.offered(ctx.log.kits)))
        return self._preamble[1]

    def estimate(self) -> int:
        self._catch_up()
        return self.preamble() + self._estimated

    def used(self) -> int:
        """Some servers report nonsense, or only what their cache missed, so the estimate is the least."""
        return max(self.estimate(), self._reported)

    def has_too_many_messages(self) -> bool:
        return bool(0 < self._ctx.settings["compact.max_messages"] < len(self._ctx.log.context))

    def is_full(self) -> bool:
        window = self.window
        return self.has_too_many_messages() or (window is not None and self.used() >= window * self.share)

    def _start_over(self) -> None:
        self._basis = self._ctx.log, self._ctx.log.rewritten_at
        self._counted = self._estimated = self._reported = 0

    def _catch_up(self) -> None:
        log = self._ctx.log
        if (log, log.rewritten_at) != self._basis:
            self._start_over()
        for entry, message in log.rows[self._counted :]:
            match message.get("usage"):
                case {"input": int(tokens)} if entry > log.rewritten_at:  # an earlier count was of another context
                    self._reported = tokens
            tokens = size_of(message)
            self._estimated += tokens
            self._reported += tokens
            self._counted += 1


def context_use(ctx: Context) -> tuple[int, int | None]:
    """The tokens in the context, and the window if it is known."""
    meter = ctx.use(Meter)
    return meter.used(), meter.window
