"""Money has limits: for a run, and for a day across all runs."""

import threading

from infer.core.context import Context
from infer.core.errors import InferError, LimitReached, UsageError
from infer.core.messages import Message
from infer.core.model import Request
from infer.core.rules import Rule, SendRequest
from infer.core.usage import bill_of, money, totals, usage_note
from infer.host.spending import Ledger

RUN, DAY = "budget.max_cost", "budget.daily_cap"


class Budget(Rule):
    """One instance is one run. Subagents share it, from their own threads."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._spent = 0.0
        self._unpriced: set[str] = set()
        self._lock = threading.Lock()

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        self.check_run(ctx)
        self._check_day(ctx)
        reply = proceed(request)
        if "usage" in reply:
            self._count(ctx, reply)
            if request.aside:
                ctx.record(usage_note(reply))
        return reply

    def check_run(self, ctx: Context) -> None:
        if (cap := _cap(ctx, RUN)) and self._spent >= cap:
            raise LimitReached(
                f"Stopped at the spending limit: this run has cost {_share(ctx, self._spent, cap)}.\n"
                "Raise it with --max-cost."
            ).in_general()

    def add(self, cost: float) -> None:
        with self._lock:
            self._spent = round(self._spent + cost, 12)

    def _check_day(self, ctx: Context) -> None:
        if not (cap := _cap(ctx, DAY)):
            return
        try:
            spent = self._ledger.spent_today()
        except OSError as error:
            if _is_chosen(ctx, DAY):
                raise InferError(
                    f"The daily cap needs {self._ledger.folder}: {error.strerror}. Make it writable, or set {DAY} to 0."
                ) from None
            return
        if spent >= cap:
            raise LimitReached(
                f"Stopped at the daily spending cap: today has cost {_share(ctx, spent, cap)} (see `infer cost`).\n"
                f"Go on tomorrow, or raise it with `infer config set {DAY} AMOUNT`."
            ).in_general()

    def _count(self, ctx: Context, reply: Message) -> None:
        cost, model = totals([reply]).cost, reply.get("model", ctx.model.name)
        self.add(cost or 0)
        with self._lock:
            is_news = cost is None and model not in self._unpriced
            if is_news:
                self._unpriced.add(model)
        if is_news and (_is_chosen(ctx, RUN) or _is_chosen(ctx, DAY)):
            remedy = "Set it under pricing.custom_prices" if ctx.settings["pricing.enabled"] else "Set pricing.enabled"
            ctx.notify(f"The price of {model} is unknown, so the spending limit cannot be enforced. {remedy}.")
        try:
            self._ledger.record(bill_of(reply))
        except OSError as error:  # the reply is paid for, so it is not thrown away
            if _is_chosen(ctx, DAY):
                ctx.notify(f"This request is missing from the daily cap: {self._ledger.folder}: {error.strerror}.")
        except InferError as error:
            ctx.notify(f"This request is missing from the daily cap. {error}")


def _cap(ctx: Context, key: str) -> float:
    cap: float = ctx.settings[key]
    if cap < 0:
        raise UsageError(f"{key} is {cap:g}, set by {ctx.settings.source(key)}. Give an amount, or 0 for no limit.")
    return cap


def _is_chosen(ctx: Context, key: str) -> bool:
    """Whether the user counts on this limit, as opposed to its being a default."""
    return bool(ctx.settings[key] and ctx.settings.strength(key))


def _share(ctx: Context, spent: float, cap: float) -> str:
    currency = ctx.settings["pricing.currency"]
    return f"{money(spent, currency)} of {money(cap, currency)}"
