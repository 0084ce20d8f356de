"""Where settings files are."""

import os
from pathlib import Path
from typing import NamedTuple

from infer.host.settings import keys
from infer.host.settings.keys import Key

PROFILES = ".config/infer/profiles"
PLAIN_CONFIG = ".config/infer/config.json"
GUARDED_FOLDERS = ("shortcuts", "agents", "tools")


class SettingsFile(NamedTuple):
    path: Path
    section: Key = ()  # what its keys are below: prompts.yaml holds `prompts.*`


class Project(NamedTuple):
    folder: Path
    infer_folder: Path | None  # its `.infer/`, if it has one
    files: list[SettingsFile]  # weakest first
    guarded: list[Path]  # all that can run or loosen anything, the settings files included


def find_project(workspace: Path, home: Path) -> Project:
    """The nearest folder upward that has `.infer/`, or else the workspace."""
    folder, infer_folder = workspace, None
    for candidate in (workspace, *workspace.parents):
        if os.path.isdir(f"{candidate}/.infer"):
            if os.path.realpath(f"{candidate}/.infer") != os.path.realpath(f"{home}/.infer"):
                folder, infer_folder = candidate, candidate / ".infer"
            break
    plain = _existing(*dict.fromkeys((f"{folder}/.infer.json", f"{workspace}/.infer.json")))
    files, guarded = [SettingsFile(path) for path in plain], plain + _existing(f"{folder}/.mcp.json")
    if infer_folder:
        documents = _yaml_files(infer_folder)
        files += _settings_among(documents)
        guarded += documents + [path for name in GUARDED_FOLDERS for path in _files_below(infer_folder / name)]
    return Project(folder, infer_folder, files, guarded)


def user_files(home: Path) -> list[SettingsFile]:
    """Weakest first."""
    plain = _existing(f"{home}/{PLAIN_CONFIG}")
    return [SettingsFile(path) for path in plain] + _settings_among(_yaml_files(home / ".infer"))


def profile_file(home: Path, name: str) -> Path:
    return home / PROFILES / f"{name}.json"


def file_for(key: Key, folder: Path) -> SettingsFile:
    """Where in a `.infer/` a key belongs."""
    own = folder / f"{key[0]}.yaml"
    return SettingsFile(own, key[:1]) if key[1:] and own.is_file() else SettingsFile(folder / "config.yaml")


def absolute(path: str, home: Path, workspace: Path) -> Path:
    return home / path[1:].lstrip("/") if path == "~" or path.startswith("~/") else workspace / path


def _settings_among(documents: list[Path]) -> list[SettingsFile]:
    """A file that is named after no section, such as users.yaml, has a reader of its own."""
    general = [SettingsFile(path) for path in documents if path.stem == "config"]
    return general + [SettingsFile(path, (path.stem,)) for path in documents if keys.is_section((path.stem,))]


def _yaml_files(folder: Path) -> list[Path]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    return _existing(*(f"{folder}/{name}" for name in names if name.endswith(".yaml")))


def _files_below(top: Path) -> list[Path]:
    found, visited = [], set()
    for folder, folders, names in os.walk(top, followlinks=True):
        visited.add(os.path.realpath(folder))
        folders[:] = sorted(name for name in folders if os.path.realpath(f"{folder}/{name}") not in visited)
        found += _existing(*(f"{folder}/{name}" for name in sorted(names)))
    return found


def _existing(*paths: str) -> list[Path]:
    return [Path(path) for path in paths if os.path.isfile(path)]
