"""Conversations that come through a channel."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("channels.workspaces", str, "~/.infer/workspaces", "The folder that holds each channel user's workspace."),
    Setting("channels.approval_seconds", int, 300, "How long an approval or a question waits for its answer."),
    Setting(
        "channels.share_with_guests", bool, False, "Give guests your AGENTS.md, MCP servers, plugins and the like."
    ),
    Setting("channels.progress_seconds", int, 20, "How long a turn runs before the chat is told what it is doing."),
    Setting("compact.rollover_on_idle_minutes", float, 30, "A chat this idle goes on from a summary. 0 is never."),
    Setting("sandbox.isolated", bool, False, "Show only the workspace and the system, and let no command escalate."),
]
