"""What is granted ahead of time, and what is forbidden."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("sandbox.allow", list, [], "Patterns, such as `gh *`, of commands that may leave the sandbox."),
    Setting("tools.bash.mode.all.allow", list, [], "Commands that run unasked in standard and auto mode."),
    Setting("tools.bash.mode.plan.allow", list, [], "Commands that run in plan mode, besides the read-only ones."),
    Setting("tools.bash.mode.standard.allow", list, [], "Commands that run unasked in standard mode."),
    Setting("tools.bash.mode.auto.allow", list, [".*"], "Commands that run unasked in auto mode."),
    Setting("tools.bash.mode.all.deny", list, [], "Commands that never run."),
    Setting("tools.bash.mode.plan.deny", list, [], "Commands that never run in plan mode."),
    Setting("tools.bash.mode.standard.deny", list, [], "Commands that never run in standard mode."),
    Setting("tools.bash.mode.auto.deny", list, [], "Commands that never run in auto or yolo mode."),
    Setting("tools.safety.allow_tools", list, [], "Tools that run unasked, even after outside text."),
    Setting("tools.safety.require_approval", bool, None, "True starts in standard mode, and false in auto mode."),
    Setting("tools.safety.approval_behaviour", ("prompt", "ipc", "block"), "prompt", "`block` refuses, not asks."),
    Setting("tools.*.require_approval", bool, None, "Whether one tool asks first. Default: by mode."),
]
