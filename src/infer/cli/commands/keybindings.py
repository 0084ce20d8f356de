"""Show and change the chat's keys.

  infer keybindings list | validate
  infer keybindings set ACTION KEY...      such as: set global_quit ctrl+q ctrl+x,f2
  infer keybindings enable | disable ACTION
  infer keybindings reset [ACTION]

Changes go to ~/.infer/keybindings.yaml, or to the project's if it has one and --userspace is not given.
"""

from functools import partial

from infer.cli.arguments import Arguments
from infer.cli.dispatch import Verbs, dispatch
from infer.cli.listing import print_listing
from infer.core.errors import InferError, UsageError
from infer.fronts.chat.keys import ACTIONS, listing, problems_of, unknown_action
from infer.host.settings.editing import remove_setting, write_setting
from infer.host.settings.layers import Settings
from infer.host.settings.places import SettingsFile, user_files
from infer.host.terminal import tell

BINDINGS = ("keybindings", "bindings")


def run(arguments: Arguments, settings: Settings) -> int:
    for notice in settings.notices:
        tell(notice)
    return dispatch("keybindings", VERBS, arguments, settings, default="list")


def _list(arguments: Arguments, settings: Settings) -> None:
    print_listing(arguments, listing(settings))


def _validate(arguments: Arguments, settings: Settings) -> str:
    if problems := problems_of(settings):
        raise InferError("\n".join(problems))
    return "The keys are in order."


def _set(arguments: Arguments, settings: Settings, name: str, *keys: str) -> None:
    _change(arguments, settings, name, "keys", list(keys))


def _change(arguments: Arguments, settings: Settings, name: str, field: str, value: object) -> None:
    if name not in ACTIONS:
        raise UsageError(unknown_action(name))
    trial = settings.copy()
    trial.override("keybindings.enabled", True)
    before = problems_of(trial)
    trial.override(".".join((*BINDINGS, name, field)), value)
    if new := [problem for problem in problems_of(trial) if problem not in before]:
        raise UsageError(f"{new[0]} Nothing was changed.")
    file = _file(arguments, settings)
    write_setting(settings, file, (*BINDINGS, name, field), value)
    print(f"Saved in {file.path}.")
    if not settings["keybindings.enabled"]:
        tell("It applies after `infer config set keybindings.enabled true`.")


def _reset(arguments: Arguments, settings: Settings, *name: str) -> None:
    files = user_files(settings.home) + ([] if "userspace" in arguments.flags else settings.project.files)
    changed = [file for file in files if remove_setting(settings, file, (*BINDINGS, *name))]
    if name and not changed and name[0] not in ACTIONS:
        raise UsageError(unknown_action(name[0]))
    print("\n".join(f"Reset in {file.path}." for file in changed) or "No file changes those keys.")


def _file(arguments: Arguments, settings: Settings) -> SettingsFile:
    own = SettingsFile(settings.home / ".infer/keybindings.yaml", BINDINGS[:1])
    files = [] if "userspace" in arguments.flags else settings.project.files
    return next((file for file in files if file.section == own.section), own)


VERBS: Verbs = {
    "list": _list,
    "validate": _validate,
    "set ACTION KEY...": _set,
    "enable ACTION": partial(_change, field="enabled", value=True),
    "disable ACTION": partial(_change, field="enabled", value=False),
    "reset [ACTION]": _reset,
}
