"""The coding agent."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("agent.verify_edits", bool, True, "Remind the model once if it edits code and then runs nothing."),
    Setting("agent.code_blocks", bool, None, "Take a small model's code blocks for calls. Default: for SmolLM3."),
    Setting("agent.approval_timeout", float, 300.0, "Seconds that `--require-approval` waits for an answer."),
]
