"""Usage: infer cost [--days N]

Shows tokens and money by day and model, over all your runs, saved or not. `~` marks an estimate.
"""

from datetime import date

from infer.cli.arguments import Arguments, Flag
from infer.cli.listing import print_listing, wants_json
from infer.core.context import Settings
from infer.core.errors import UsageError
from infer.core.messages import Json
from infer.core.usage import Totals
from infer.host.spending import open_ledger

FLAGS = [Flag("--days", "How many days to show, ending with today. Default: 30.", "N")]


def run(arguments: Arguments, settings: Settings) -> int:
    days, currency = arguments.flags.get("days", "30"), settings["pricing.currency"]
    if arguments.words or not days.isdecimal() or not int(days):
        raise UsageError("Usage: infer cost [--days N], where N is a whole number, 1 or more.")
    first_day = date.fromordinal(max(date.today().toordinal() - int(days) + 1, 1))
    ledger = open_ledger(settings).since(first_day.isoformat())
    sums = [(day, *pair) for day, models in ledger for pair in sorted(models.items())]
    if len(sums) > 1 and not wants_json(arguments):
        sums.append(("Total", "", Totals(*map(sum, zip(*(used for _, _, used in sums), strict=True)))))
    fields = _exact if wants_json(arguments) else _readable
    rows = [{"day": day, "model": model} | fields(used, currency) for day, model, used in sums]
    print_listing(arguments, rows, empty=f"No requests since {first_day}.")
    return 0


def _exact(used: Totals, currency: str) -> Json:
    costs = {name: getattr(used, name) for name in ("input_cost", "output_cost", "cost")}
    known = {name: None if used.cost is None else round(amount, 12) for name, amount in costs.items()}
    return used._asdict() | known | {"currency": currency}


def _readable(used: Totals, currency: str) -> Json:
    about = "~" * bool(used.estimated)
    tokens = {"input": f"{about}{used.input:,}", "cached": f"{used.cached:,}", "output": f"{about}{used.output:,}"}
    return {"requests": f"{used.requests:,}", **tokens, "cost": used.cost_text(currency)}
