"""Read and change settings.

  infer config show                 what you have set; --sources says where
  infer config get [KEY]            one value, one section, or everything
  infer config set KEY VALUE        lists are comma-separated, mappings are JSON
  infer config unset KEY
  infer config profile list|show|add|edit|rm [NAME] [--url URL] [--model MODEL] [--api-key KEY]
  infer config use NAME|--none      choose a profile

`set` writes to the project if it has .infer/, and to ~/.infer otherwise or with --userspace.
Secrets always go to ~/.infer, and are masked when shown.
"""

import sys
from typing import Any

from infer.cli.arguments import Arguments, Flag
from infer.cli.commands.config import foreign_keys, profiles
from infer.cli.dispatch import Verbs, dispatch
from infer.cli.listing import print_json, print_listing, wants_json
from infer.core.errors import UsageError
from infer.host.settings import keys, values
from infer.host.settings.editing import remove_setting, write_setting
from infer.host.settings.entries import is_foreign
from infer.host.settings.keys import Key
from infer.host.settings.layers import Settings, checked, setting_key, unknown_key
from infer.host.settings.load import reload
from infer.host.settings.places import SettingsFile, absolute, file_for, profile_file, user_files
from infer.host.terminal import harmless, tell
from infer.host.terminal.tables import plain

FLAGS = [
    Flag("--sources", "With `show`: say where each value comes from."),
    Flag("--none", "With `use`: use no profile."),
]
ALWAYS_SHOWN = ("profile", "url", "model", "api_key")


def run(arguments: Arguments, settings: Settings) -> int:
    dispatch("config", VERBS, arguments, settings, default="show")
    after = reload(settings)
    for remark in (*after.notices, *after.faults):
        tell(str(remark))
    if after.untrusted and after.untrusted.names_url:
        tell(after.untrusted.notice)
    only_read = arguments.words[:1] in ([], ["show"], ["get"])
    return 1 if only_read and after.faults else 0


def _show(arguments: Arguments, settings: Settings) -> None:
    shown = {setting_key(name): name for name in ALWAYS_SHOWN}
    shown |= {key: ".".join(key) for key in sorted(settings.given()) if key not in shown}
    rows = [
        {"key": name, "value": settings.value(key, masked=True), "source": settings.source(name)}
        for key, name in shown.items()
    ]
    if wants_json(arguments) or "sources" in arguments.flags:
        print_listing(arguments, rows)
        return
    for row in rows:
        print(f"{plain(row['key'])}={plain(row['value']) or ('(none)' if row['key'] == 'profile' else '')}")


def _get(arguments: Arguments, settings: Settings, dotted: str = "") -> None:
    if is_foreign(key := tuple(dotted.split("."))):
        value = foreign_keys.saved_value(settings, key)
    elif (known := keys.parse(dotted) if dotted else ()) is not None:
        value = settings.value(known, masked=True)
    else:
        raise unknown_key(dotted)
    if wants_json(arguments):
        print_json(value)
    elif isinstance(value, dict | list):
        _print_yaml(value)
    else:
        print(harmless(value) if isinstance(value, str) else plain(value))


def _print_yaml(value: Any) -> None:
    from ruamel.yaml import YAML

    YAML().dump(value, sys.stdout)


def _set(arguments: Arguments, settings: Settings, dotted: str, text: str) -> None:
    if is_foreign(key := tuple(dotted.split("."))):
        _set_foreign(arguments, settings, key, text)
        return
    key = setting_key(dotted)
    row = keys.row_of(key)
    if key == ("profile",):
        profiles.use(arguments, settings, text)
        return
    if key == ("config",):
        raise UsageError("A file cannot name another. Use --config FILE or INFER_CONFIG.")
    is_reference = "${" in text and row.kind not in (list, dict)  # its kind shows only when it is expanded
    value = text if is_reference else checked({dotted: text})[key]
    file = _destination(arguments, settings, key, is_secret=values.holds_secret(row))
    write_setting(settings, file, key, value)
    print(f"{dotted}={plain(values.mask(row, value))}")
    after = reload(settings)
    holders = [layer.source for layer in after.layers if key in layer.values]
    tell(f"Saved in {file.path}" + (f", but {holders[-1]} overrides it." if str(file.path) in holders[:-1] else "."))


def _set_foreign(arguments: Arguments, settings: Settings, key: Key, text: str) -> None:
    file = _destination(arguments, settings, key, is_secret=foreign_keys.is_secret(key))
    write_setting(settings, file, key, foreign_keys.typed(text))
    print(f"{'.'.join(key)}={plain(foreign_keys.masked(key, text))}")
    tell(f"Saved in {file.path}, but it is a key of inference-gateway that has no effect here.")


def _destination(arguments: Arguments, settings: Settings, key: Key, *, is_secret: bool) -> SettingsFile:
    if "userspace" in arguments.flags or is_secret:
        return file_for(key, settings.home / ".infer")
    return _named_file(settings) or file_for(key, settings.project.infer_folder or settings.home / ".infer")


def _named_file(settings: Settings) -> SettingsFile | None:
    name = settings.value(("config",))
    return SettingsFile(absolute(name, settings.home, settings.workspace)) if name else None


def _unset(arguments: Arguments, settings: Settings, dotted: str) -> None:
    """Removes the key from the strongest place that has it."""
    typed = tuple(dotted.split("."))
    key = typed if is_foreign(typed) else keys.parse(dotted) or typed
    named, profile = _named_file(settings), settings.value(("profile",))
    places = [] if "userspace" in arguments.flags else [[named] if named else [], settings.project.files]
    places += [user_files(settings.home), [SettingsFile(profile_file(settings.home, profile))] if profile else []]
    for files in places:
        if changed := [str(file.path) for file in files if remove_setting(reload(settings), file, key)]:
            print(f"unset {dotted}")
            after = reload(settings)
            remains = f" It is still set by {after.source(dotted)}." if after.given(key) else ""
            tell(f"Removed from {' and '.join(changed)}.{remains}")
            return
    if not (keys.parse(dotted) or is_foreign(key)):
        raise unknown_key(dotted)
    tell(f"No settings file has {dotted}.")


VERBS: Verbs = {"show": _show, "get [KEY]": _get, "set KEY VALUE": _set, "unset KEY": _unset, **profiles.VERBS}
