"""Usage: infer status

Shows which settings, model, sandbox and extras are in use, and whether the provider answers. It costs no tokens.
The exit status is 1 if something does not work.
"""

from infer.app.health import check_all
from infer.cli.arguments import Arguments, refuse_words
from infer.cli.listing import print_json, wants_json
from infer.host.settings.layers import Settings
from infer.host.terminal import harmless


def run(arguments: Arguments, settings: Settings) -> int:
    refuse_words("status", arguments)
    checks = list(check_all(settings))
    if wants_json(arguments):
        print_json([check._asdict() for check in checks])
    else:
        for part, ok, detail in checks:
            print(f"{'ok' if ok else 'FAIL':5}{part:10}" + harmless(detail).replace("\n", "\n" + " " * 15))
    return int(not all(check.ok for check in checks))
