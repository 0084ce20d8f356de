"""Usage: infer desktop stop

Stops every agent of yours that is using the mouse and keyboard, and withdraws its grant. Bind it to a key.
"""

from infer.cli.arguments import Arguments
from infer.cli.dispatch import Verbs, dispatch
from infer.host.settings.layers import Settings
from infer.kits.desktop.stop import stop_all


def run(arguments: Arguments, settings: Settings) -> int:
    return dispatch("desktop", VERBS, arguments, settings)


def _stop(arguments: Arguments, settings: Settings) -> str:
    stop_all(settings)
    return "Stopped computer use in every conversation."


VERBS: Verbs = {"stop": _stop}
