"""Changing settings files."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from infer.core.errors import InferError
from infer.host.files import locked, read_text, write_private
from infer.host.files.documents import parse_mapping
from infer.host.settings.entries import entries
from infer.host.settings.keys import Key
from infer.host.settings.layers import Settings
from infer.host.settings.places import PLAIN_CONFIG, SettingsFile
from infer.host.settings.trust import own_change

Changes = dict[Key, Any]  # by the spelling in the file; None removes the entry


def write_setting(settings: Settings, file: SettingsFile, key: Key, value: Any) -> None:
    """Where the file has the key under another spelling, that entry is the one to change."""

    def plan(data: dict[str, Any]) -> Changes:
        spellings = [entry.spelling for entry in entries(data, file.section) if entry.key == key]
        return dict.fromkeys(spellings or [key[len(file.section) :]], value)

    _edit(settings, file, plan)


def remove_setting(settings: Settings, file: SettingsFile, key: Key) -> bool:
    """Removes a key, known or not, or a whole section. Returns whether the file had it."""

    def plan(data: dict[str, Any]) -> Changes:
        return {entry.spelling: None for entry in entries(data, file.section) if entry.key[: len(key)] == key}

    return _edit(settings, file, plan)


def _edit(settings: Settings, file: SettingsFile, plan: Callable[[dict[str, Any]], Changes]) -> bool:
    with held(settings, file) as text:
        data = parse_mapping(file.path, text)
        if not (changes := plan(data)):
            return False
        for spelling, value in changes.items():
            data = _changed(data, spelling, value)
        is_json = file.path.suffix == ".json"
        save(settings, file, json.dumps(data, indent=2) + "\n" if is_json else _splice(file, text, changes, data))
        return True


@contextmanager
def held(settings: Settings, file: SettingsFile) -> Iterator[str]:
    """The file's text, which no other infer changes until the block ends. Call `save` within it."""
    try:
        with locked(settings.home / ".infer/locks/settings"):
            yield read_text(file.path) if file.path.exists() else ""
    except OSError as error:
        raise InferError(f"Cannot write {file.path}: {error.strerror}.") from None


def _changed(data: Any, spelling: Key, value: Any) -> Any:
    if not spelling:
        return value
    changed = dict(data) if isinstance(data, dict) else {}
    changed[spelling[0]] = _changed(changed.get(spelling[0]), spelling[1:], value)
    if value is None and not changed[spelling[0]]:
        del changed[spelling[0]]
    return changed


def _splice(file: SettingsFile, text: str, changes: Changes, expected: dict[str, Any]) -> str:
    """Anchors and merges can make one edit mean more than it says, so the result is read back before it is kept."""
    from infer.host.settings import yaml_text

    with suppress(InferError, TypeError, ValueError):
        for spelling, value in changes.items():
            text = yaml_text.remove(text, spelling) if value is None else yaml_text.put(text, spelling, value)
        if dict(_leaves(parse_mapping(file.path, text))) == dict(_leaves(expected)):
            return text
    raise InferError(f"That entry of {file.path} cannot be changed safely; it may use a YAML anchor. Edit it by hand.")


def _leaves(data: Any, within: Key = ()) -> Iterator[tuple[Key, Any]]:
    if isinstance(data, dict):
        for name, value in data.items():
            yield from _leaves(value, (*within, name))
    elif data is not None:
        yield within, data


def save(settings: Settings, file: SettingsFile, text: str) -> None:
    """It keeps its line ends, and a project's keeps its mode and the user's trust."""
    path, project = file.path, settings.project
    in_project = file in project.files or path.parent == project.infer_folder
    if in_project and not settings.trusted_project and not path.resolve().is_relative_to(project.folder.resolve()):
        raise InferError(f"{path} is a link that leads out of the project. Run `infer trust`, or use --userspace.")
    exists = path.exists()
    if exists and b"\r\n" in path.read_bytes():
        text = text.replace("\n", "\r\n")
    is_personal = path.parent in (settings.home / ".infer", (settings.home / PLAIN_CONFIG).parent)
    usual_mode = path.stat().st_mode & 0o777 if exists else 0o666
    with own_change(settings, path):
        write_private(path, text, 0o600 if is_personal else usual_mode)
