"""The coding agent."""

from infer.host.settings.schema.setting import Setting

SETTINGS: list[Setting] = []
