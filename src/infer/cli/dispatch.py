"""Commands that have verbs of their own, such as `config set KEY VALUE`."""

from collections.abc import Callable, Mapping

from infer.cli.arguments import Arguments
from infer.cli.commands import module_of
from infer.core.context import Settings
from infer.host.terminal import harmless
from infer.host.verbs import choose_verb, name_of

Verbs = Mapping[str, Callable[..., str | int | None]]


def dispatch(command: str, verbs: Verbs, arguments: Arguments, settings: Settings, default: str = "") -> int:
    """Calls `verb(arguments, settings, *words)`, which returns text to print, an exit status or nothing."""
    verb, words = choose_verb(f"infer {command}", verbs, arguments.words or default.split())
    outcome = verb(arguments, settings, *words)
    if isinstance(outcome, str):
        print(harmless(outcome))
        return 0
    return int(outcome or 0)


def verbs_after(command: str, words: list[str]) -> list[list[str]]:
    """What remains of the name of each of the command's verbs that begins with the words."""
    names = map(name_of, getattr(module_of(command), "VERBS", ()))
    return [name[len(words) :] for name in names if name[: len(words)] == words]
