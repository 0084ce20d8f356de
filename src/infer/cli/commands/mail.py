"""Usage: infer mail [--hours N] [--user NAME]

Prints a digest of your unread mail, by category and sender. The mail stays unread.
"""

from infer.cli.arguments import Arguments, Flag, refuse_words
from infer.cli.digest import print_digest
from infer.host.settings.layers import Settings
from infer.kits.mail import digest, hours_in

FLAGS = [Flag("--hours", "How far back to look. Default: 24.", "N")]


def run(arguments: Arguments, settings: Settings) -> int:
    refuse_words("mail", arguments)
    hours = hours_in(arguments.flags.get("hours", ""))
    return print_digest(arguments, settings, lambda ctx: digest(ctx, hours))
