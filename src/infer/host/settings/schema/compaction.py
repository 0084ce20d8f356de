"""Keeping a conversation within the model's window."""

from infer.host.settings.schema.setting import Setting

SETTINGS: list[Setting] = []
