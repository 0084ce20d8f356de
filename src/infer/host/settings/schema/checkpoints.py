"""Undoing changes to files."""

from infer.host.settings.schema.setting import Setting

SETTINGS: list[Setting] = []
