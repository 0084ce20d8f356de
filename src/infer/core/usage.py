"""Tokens and money, summed from the log's replies and `usage` notes."""

from collections.abc import Iterable
from typing import NamedTuple

from infer.core.messages import Message, note

FIGURES = ("usage", "cost")
BILL = ("model", *FIGURES)
LARGEST_FIGURE = 1e15


class Totals(NamedTuple):
    requests: int = 0
    input: int = 0  # with `cached` and `cache_written` among them
    output: int = 0
    cached: int = 0
    cache_written: int = 0
    input_cost: float = 0.0
    output_cost: float = 0.0
    estimated: int = 0  # requests whose tokens the provider did not count
    unpriced: int = 0  # requests whose cost is unknown, and so is missing from the sums

    @property
    def cost(self) -> float | None:
        """None if no request had a price."""
        return None if self.requests and self.unpriced == self.requests else self.input_cost + self.output_cost

    def cost_text(self, currency: str = "USD") -> str:
        """Such as `$0.0234`, `~$0.0234` for an estimate, `$0.0234 + unknown` or `unknown`."""
        if self.cost is None:
            return "unknown"
        return (
            "~" * bool(self.estimated and self.cost) + money(self.cost, currency) + " + unknown" * bool(self.unpriced)
        )

    def text(self, currency: str = "USD") -> str:
        about, cached = "~" * bool(self.estimated), f" ({self.cached:,} cached)" * bool(self.cached)
        requests = f"{self.requests:,} request{'s' * (self.requests != 1)}"
        return (
            f"{requests}, {about}{self.input:,} in{cached}, {about}{self.output:,} out, cost {self.cost_text(currency)}"
        )


def totals(entries: Iterable[Message]) -> Totals:
    return Totals(*map(sum, zip(*(_counted(entry) for entry in entries if entry.get("usage")), strict=True)))


def totals_by_model(entries: Iterable[Message]) -> dict[str, Totals]:
    billed: dict[str, list[Message]] = {}
    for entry in entries:
        if entry.get("usage"):
            billed.setdefault(str(entry.get("model", "")), []).append(entry)
    return {model: totals(each) for model, each in billed.items()}


def is_figures(value: object) -> bool:
    """Whether a `usage` or `cost` can be added up. One NaN or negative amount would lift the spending limits."""
    return isinstance(value, dict) and all(
        isinstance(figure, int | float) and 0 <= figure < LARGEST_FIGURE for figure in value.values()
    )


def bill_of(entry: Message) -> Message:
    """The keys of a reply that totals are made of."""
    return {key: entry[key] for key in BILL if key in entry}


def usage_note(entry: Message) -> Message:
    """Counts a request whose reply is not in this log: one asked aside, or a subagent's."""
    return note("usage", **bill_of(entry))


def money(amount: float, currency: str = "USD") -> str:
    """With enough decimals that a small amount does not look like none."""
    decimals = 2 if amount >= 1 or amount == round(amount, 2) else 4 if amount >= 0.001 else 6
    return f"${amount:,.{decimals}f}" if currency == "USD" else f"{amount:,.{decimals}f} {currency}"


def _counted(entry: Message) -> Totals:
    usage, cost = entry["usage"], entry.get("cost") or {}
    return Totals(
        requests=1,
        input=usage.get("input", 0),
        output=usage.get("output", 0),
        cached=usage.get("cached", 0),
        cache_written=usage.get("cache_written", 0),
        input_cost=cost.get("input", 0.0),
        output_cost=cost.get("output", 0.0),
        estimated=int(bool(usage.get("estimated"))),
        unpriced=int(not cost),
    )
