"""Usage: infer version"""

from infer.cli.arguments import Arguments, refuse_words
from infer.cli.listing import print_json, wants_json
from infer.core.version import VERSION
from infer.host.settings.layers import Settings


def run(arguments: Arguments, settings: Settings) -> None:
    refuse_words("version", arguments)
    if wants_json(arguments):
        print_json({"version": VERSION})
    else:
        print(f"infer {VERSION}")
