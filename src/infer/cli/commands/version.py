"""Usage: infer version"""

from infer.cli.arguments import Arguments, refuse_words
from infer.cli.listing import print_either
from infer.core.version import VERSION
from infer.host.settings.layers import Settings


def run(arguments: Arguments, settings: Settings) -> None:
    refuse_words("version", arguments)
    print_either(arguments, {"version": VERSION}, f"infer {VERSION}")
