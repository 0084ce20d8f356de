"""Agents that work for the agent."""

from infer.host.settings.schema.setting import Setting

SETTINGS: list[Setting] = []
