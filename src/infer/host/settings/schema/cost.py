"""What models cost, and how much may be spent."""

from infer.host.settings.schema.setting import Setting

SETTINGS: list[Setting] = []
