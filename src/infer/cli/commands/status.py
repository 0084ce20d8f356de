"""Usage: infer status

Shows which settings, model, sandbox and extras are in use, and whether the provider answers. It costs no tokens.
The exit status is 1 if something does not work.
"""

from infer.app.health import check_all
from infer.cli.arguments import Arguments, refuse_words
from infer.cli.listing import print_either
from infer.host.settings.layers import Settings


def run(arguments: Arguments, settings: Settings) -> int:
    refuse_words("status", arguments)
    checks = list(check_all(settings))
    lines = [
        f"{'ok' if ok else 'FAIL':5}{part:10}" + detail.replace("\n", "\n" + " " * 15) for part, ok, detail in checks
    ]
    print_either(arguments, [check._asdict() for check in checks], "\n".join(lines))
    return int(not all(check.ok for check in checks))
