"""`infer config profile` and `infer config use`: named sets of a URL, a model and a key."""

import json
from pathlib import Path

from infer.cli.arguments import Arguments
from infer.cli.dispatch import Verbs
from infer.cli.listing import print_either
from infer.core.errors import InferError, UsageError
from infer.host.files import write_private
from infer.host.files.documents import read_mapping
from infer.host.settings import keys, values
from infer.host.settings.editing import remove_setting, write_setting
from infer.host.settings.entries import entries
from infer.host.settings.layers import Settings
from infer.host.settings.load import reload
from infer.host.settings.places import PLAIN_CONFIG, PROFILES, SettingsFile, profile_file, user_files
from infer.host.terminal import tell
from infer.host.terminal.tables import plain

FIELDS = {"url": "url", "model": "model", "api-key": "api_key"}  # by flag


def use(arguments: Arguments, settings: Settings, name: str = "") -> None:
    if bool(name) == ("none" in arguments.flags):
        raise UsageError("Usage: infer config use NAME, or infer config use --none")
    if not name:
        _use_none(settings)
        print("No profile is in use.")
        return
    profile = read_mapping(_existing(settings, name))
    _use_none(settings)
    write_setting(settings, SettingsFile(settings.home / PLAIN_CONFIG), ("profile",), name)
    print(f"Profile {name} is in use.")
    after = reload(settings)
    for dotted in (".".join(entry.key) for entry in entries(profile, ()) if entry.known):
        if after.strength(dotted) > 1:
            tell(f"Its {dotted} is overridden by {after.source(dotted)}.")


def _use_none(settings: Settings) -> None:
    for file in user_files(settings.home):
        remove_setting(settings, file, ("profile",))


def _list(arguments: Arguments, settings: Settings) -> None:
    names = sorted(path.stem for path in (settings.home / PROFILES).glob("*.json"))
    active = settings.value(("profile",))
    lines = [f"{name} (active)" if name == active else name for name in names]
    print_either(arguments, [{"name": name, "active": name == active} for name in names], "\n".join(lines))


def _show(arguments: Arguments, settings: Settings, name: str) -> None:
    known = (entry for entry in entries(read_mapping(_existing(settings, name)), ()) if entry.known)
    shown = {".".join(entry.spelling): values.mask(keys.row_of(entry.key), entry.value) for entry in known}
    print_either(arguments, shown, "\n".join(f"{field}={plain(value)}" for field, value in shown.items()))


def _add(arguments: Arguments, settings: Settings, name: str) -> None:
    path = _path(settings, name)
    if path.exists():
        raise InferError(f"The profile {name} exists already. Change it with `infer config profile edit {name}`.")
    _write(path, {}, arguments)
    print(f"Created profile {name}. Choose it with `infer config use {name}`.")


def _edit(arguments: Arguments, settings: Settings, name: str) -> None:
    path = _existing(settings, name)
    _write(path, read_mapping(path), arguments)
    print(f"Changed profile {name}.")


def _remove(arguments: Arguments, settings: Settings, name: str) -> None:
    _existing(settings, name).unlink()
    if settings.value(("profile",)) == name:
        _use_none(settings)
    print(f"Removed profile {name}.")


def _write(path: Path, current: dict[str, object], arguments: Arguments) -> None:
    given = {field: arguments.flags[flag] for flag, field in FIELDS.items() if flag in arguments.flags}
    if not given:
        raise UsageError("Give at least one of --url, --model and --api-key.")
    write_private(path, json.dumps(current | given, indent=2) + "\n")


def _path(settings: Settings, name: str) -> Path:
    if "/" in name or not name:
        raise UsageError(f"A profile cannot be called {name!r}. Choose a name without a slash.")
    return profile_file(settings.home, name)


def _existing(settings: Settings, name: str) -> Path:
    if not (path := _path(settings, name)).is_file():
        raise InferError(f"There is no profile {name}. See `infer config profile list`.")
    return path


VERBS: Verbs = {
    "use [NAME]": use,
    "profile list": _list,
    "profile show NAME": _show,
    "profile add NAME": _add,
    "profile edit NAME": _edit,
    "profile rm NAME": _remove,
}
