"""Usage: infer version"""

from infer import __version__
from infer.cli.arguments import Arguments
from infer.cli.listing import print_json, wants_json
from infer.host.settings.layers import Settings


def run(arguments: Arguments, settings: Settings) -> None:
    if wants_json(arguments):
        print_json({"version": __version__})
    else:
        print(f"infer {__version__}")
