"""Usage: infer desktop stop

Stops every agent of yours that is using the mouse and keyboard, and withdraws its grant. Bind it to a key.
"""

from infer.cli.arguments import Arguments
from infer.cli.verbs import dispatch
from infer.host.settings.layers import Settings
from infer.kits.desktop.stop import stop_all


def run(arguments: Arguments, settings: Settings) -> int:
    dispatch("desktop", {"stop": _stop}, arguments, settings)
    return 0


def _stop(arguments: Arguments, settings: Settings) -> None:
    stop_all(settings)
    print("Stopped computer use in every conversation.")
