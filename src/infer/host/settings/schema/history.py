"""Titles and exports of conversations."""

from infer.host.settings.schema.setting import Setting

SETTINGS: list[Setting] = []
