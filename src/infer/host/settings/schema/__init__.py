"""Every setting. Defaults, validation, variable names and the reference page all come from here."""

from importlib import import_module

from infer.host.settings.schema.setting import Setting

NAMES = [
    "model",
    "agent",
    "tools",
    "sandbox",
    "permissions",
    "web",
    "checkpoints",
    "subagents",
    "memory",
    "history",
    "chat",
    "compaction",
    "cost",
    "local",
    "subscriptions",
    "hooks",
    "plugins",
    "mcp",
    "skills",
    "assistant",
    "video",
    "speech",
    "pair",
    "daemon",
    "channels",
    "computer_use",
]
TOPICS = [import_module(f"{__name__}.{name}") for name in NAMES]
SCHEMA: dict[str, Setting] = {row.key: row for topic in TOPICS for row in topic.SETTINGS}
