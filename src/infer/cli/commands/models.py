"""Usage: infer models [WORD...]

Lists the models that -m can name, with a star at the current one. Prices are for a million tokens, in and out.
With words, only the models that match them all: `infer models claude`, `infer models free`.
"""

from infer.app.model.listing import list_models
from infer.cli.arguments import Arguments
from infer.cli.listing import print_listing, wants_json
from infer.host.settings.layers import Settings
from infer.host.terminal import tell


def run(arguments: Arguments, settings: Settings) -> int:
    as_json, currency = wants_json(arguments), settings["pricing.currency"]
    words = arguments.words[arguments.words[:1] == ["list"] :]
    choices = [choice for choice in list_models(settings, tell) if choice.matches(words)]
    rows = [choice._asdict() if as_json else choice.row(currency) for choice in choices]
    print_listing(arguments, rows, empty="No model matches. Set a provider's key, or start a local server.")
    return 0
