"""Reminders and command hooks."""

from infer.host.settings.schema.setting import Setting

POINTS = (
    "pre_session",
    "pre_queue_drain",
    "post_queue_drain",
    "pre_stream",
    "post_stream",
    "pre_tool",
    "post_tool",
    "post_session",
)
SHARED = (
    Setting("name", str, "", "What messages call it."),
    Setting("trigger", ("always", "interval", "turns_before_max", "once"), "always", "How often it fires there."),
    Setting("interval", int, 0, "For `interval`: at every Nth step of the conversation. Default: 4."),
    Setting("threshold", int, 0, "For `turns_before_max`: with N or fewer steps left. Default: 3."),
    Setting("tools", list, [], "At `pre_tool` and `post_tool`: names or patterns. Default: every tool."),
)
REMINDER = (Setting("hook", POINTS, "pre_stream", "Where it fires."), Setting("text", str, "", "What the model reads."))
HOOK = (
    Setting("hook", POINTS, None, "Where it fires."),
    Setting("command", str, "", "A shell line. It gets the event as JSON on stdin."),
    Setting("timeout", int, 0, "Seconds. Default: 30."),
    Setting("escalate", ("", "network", "full"), "", "Open the network for it, or lift the sandbox."),
)

SETTINGS = [
    Setting("reminders.enabled", bool, True, "Give the model the reminders that are listed."),
    Setting("reminders.reminders", list, [], "Text for the model at points of a turn.", fields=SHARED + REMINDER),
    Setting("hooks.enabled", bool, False, "Run the hooks that are listed."),
    Setting("hooks.hooks", list, [], "Commands that run at points of a turn.", fields=SHARED + HOOK),
]
