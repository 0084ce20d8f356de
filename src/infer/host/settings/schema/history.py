"""Titles and exports of conversations, and which one a chat begins with."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("chat.resume_latest", bool, False, "Whether a chat goes on with this folder's latest conversation."),
    Setting(
        "conversation.title_generation.enabled", bool, True, "Whether a model writes titles, in chats and on request."
    ),
    Setting("conversation.title_generation.model", str, "", "The model that writes titles. Default: the agent's."),
    Setting("conversation.title_generation.batch_size", int, 10, "Titles for one `conversation-title generate`."),
    Setting("prompts.conversation.title_generation.system_prompt", str, "", "Replaces the instructions for a title."),
    Setting("export.output_dir", str, "", "Where exports go. Default: the project's `.infer/`, or else the workspace."),
    Setting("export.summary_model", str, "", "If set, this model writes a summary at the top of a Markdown export."),
]
