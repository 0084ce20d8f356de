"""The coding agent."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("agent.verify_edits", bool, True, "Remind the model once if it edits code and then runs nothing."),
    Setting("agent.approval_timeout", float, 300.0, "Seconds that `--require-approval` waits for an answer."),
]
