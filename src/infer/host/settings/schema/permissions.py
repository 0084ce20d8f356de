"""What is granted ahead of time."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("sandbox.allow", list, [], "Patterns, such as `gh *`, of commands that may leave the sandbox."),
]
