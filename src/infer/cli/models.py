"""Usage: infer models [WORD...]

Lists the models that -m can name, with a star at the current one. Prices are for a million tokens, in and out.
With words, only the models that match them all: `infer models claude`, `infer models free`.
"""

from infer.app.model_list import Choice, list_models
from infer.cli.arguments import Arguments
from infer.cli.listing import print_listing, wants_json
from infer.core.messages import Json
from infer.core.usage import money
from infer.host.settings.layers import Settings
from infer.host.terminal import tell


def run(arguments: Arguments, settings: Settings) -> int:
    as_json, currency = wants_json(arguments), settings["pricing.currency"]
    words = [word.lower() for word in arguments.words[arguments.words[:1] == ["list"] :]]
    choices = [
        choice
        for choice in list_models(settings, tell)
        if all(word in f"{choice.name} {choice.model} {choice.billing}".lower() for word in words)
    ]
    rows = [choice._asdict() if as_json else _row(choice, currency) for choice in choices]
    print_listing(arguments, rows, empty="No model matches. Set a provider's key, or start a local server.")
    return 0


def _row(choice: Choice, currency: str) -> Json:
    prices = (money(price or 0, currency) for price in (choice.input_price, choice.output_price))
    return {
        "": "*" * choice.current,
        "name": choice.name if choice.name == choice.model else f"{choice.name} ({choice.model})",
        "context": f"{choice.context_size:,}" if choice.context_size else "unknown",
        "billing": choice.billing,
        "price": " / ".join(prices) if choice.billing == "paid" else "",
    }
