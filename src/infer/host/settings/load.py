"""Reads every source of settings, weakest first."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from infer.core.errors import InferError, UsageError
from infer.host.settings import keys, values
from infer.host.settings.entries import read_settings
from infer.host.settings.keys import Key
from infer.host.settings.layers import Layer, Settings, checked
from infer.host.settings.places import SettingsFile, absolute, find_project, profile_file, user_files
from infer.host.settings.trust import MODEL_URLS, Untrusted, is_trusted, trusted_projects
from infer.host.settings.variables import settings_variables


def load(workspace: Path, env: Mapping[str, str], overrides: Mapping[str, Any] = {}) -> Settings:
    """`overrides` are flags, by setting. A bad flag raises at once; a bad file or variable, at the first read."""
    flags = checked(overrides)
    home = Path(env.get("HOME") or os.path.expanduser("~")).absolute()
    settings = Settings(home, workspace, env, find_project(workspace, home))
    settings.flags = overrides
    if is_trusted(home, settings.project):
        settings.trusted_project = settings.project.folder
    for file in user_files(home):
        _add_file(settings, file)
    if profile := flags.get(("profile",)) or env.get("INFER_PROFILE") or settings.value(("profile",)):
        _add_named_file(settings, profile_file(home, profile), "Choose another with `infer config use`.")
        settings.layers.insert(1, settings.layers.pop())  # it is named by the files above, but weaker than they are
    if settings.trusted_project:
        for file in settings.project.files:
            _add_file(settings, file)
    else:
        _add_untrusted_project(settings)
    if named := flags.get(("config",)) or env.get("INFER_CONFIG"):
        _add_named_file(settings, absolute(named, home, workspace), "Check --config and INFER_CONFIG.")
    _add_variables(settings)
    _add_flags(settings, flags)
    if os.path.isfile(home / ".infer/users.yaml"):
        from infer.host.users.spelling import notices_about_users

        settings.notices += notices_about_users(settings)
    return settings


def reload(settings: Settings) -> Settings:
    """The settings as the files are now, after `trust` or an edit."""
    return load(settings.workspace, settings.env, settings.flags)


def _read(settings: Settings, file: SettingsFile) -> dict[Key, Any] | None:
    try:
        raw, notice = read_settings(settings.home, *file)
    except InferError as fault:
        settings.faults.append(fault)
        return None
    if notice:
        settings.notices.append(notice)
    return raw


def _add_file(settings: Settings, file: SettingsFile) -> None:
    layer = Layer(str(file.path), {})
    for key, raw in (_read(settings, file) or {}).items():
        row, dotted = keys.row_of(key), ".".join(key)
        try:
            value = _expand(settings, file, key, raw)
            if value != "":
                layer.values[key] = values.convert(row, value)
        except ValueError as error:
            remedy = f"Correct it there, or run `infer config unset {dotted}`."
            settings.faults.append(InferError(f"{file.path}: {dotted} {error}.\n{remedy}"))
        except InferError as fault:
            settings.faults.append(fault)
    settings.layers.append(layer)


def _expand(settings: Settings, file: SettingsFile, key: Key, raw: Any) -> Any:
    def variable(name: str, default: str | None) -> str:
        value = settings.variable(name) or (settings.dotenv.get(name) if file in settings.project.files else "")
        # A missing key passes in silence: people list more providers than they have keys for.
        if not value and default is None and not values.holds_secret(keys.row_of(key)):
            settings.notices.append(f"{file.path}: {'.'.join(key)} uses ${{{name}}}, which is not set.")
        return value or default or ""

    return values.expand(raw, variable)


def _add_untrusted_project(settings: Settings) -> None:
    project, ignored, names_url = settings.project, [], False
    unread = list(project.guarded)
    for file in project.files:
        if (raw := _read(settings, file)) is None:
            continue
        unread.remove(file.path)
        layer = Layer(str(file.path), {})
        for key, value in raw.items():
            row = keys.row_of(key)
            names_url |= row.key in MODEL_URLS and bool(value)
            try:
                if row.harmless:
                    layer.values[key] = values.convert(row, value)
                if not row.harmless or "${" in repr(value):
                    ignored.append(("variables in " if row.harmless else "") + ".".join(key))
            except ValueError:
                ignored.append(".".join(key))
        settings.layers.append(layer)
    if ignored := ignored + [str(path.relative_to(project.folder)) for path in unread]:
        changed = str(project.folder) in trusted_projects(settings.home)
        settings.untrusted = Untrusted(project.folder, ignored, names_url, changed)
        if not names_url:
            settings.notices.append(settings.untrusted.notice)


def _add_named_file(settings: Settings, path: Path, remedy: str) -> None:
    if os.path.isfile(path):
        _add_file(settings, SettingsFile(path))
    else:
        settings.faults.append(UsageError(f"There is no settings file {path}. {remedy}"))
        settings.layers.append(Layer(str(path), {}))


def _add_variables(settings: Settings) -> None:
    layer = Layer("an INFER_ variable", {})
    for name, key in settings_variables(settings.env, settings.given()):
        try:
            layer.values[key] = values.convert(keys.row_of(key), settings.env[name])
        except ValueError as error:
            settings.faults.append(UsageError(f"{name} {error}. Correct or unset the variable."))
    settings.layers.append(layer)


def _add_flags(settings: Settings, flags: dict[Key, Any]) -> None:
    """A flag such as `--allow` adds to its list, so that one grant does not cancel the configured ones."""
    lists = {key: [*(settings.value(key) or ()), *more] for key, more in flags.items() if isinstance(more, list)}
    settings.layers.append(Layer("a flag", flags | lists))
