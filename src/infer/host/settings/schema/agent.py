"""How a conversation runs, and where it is kept."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("user", str, "", "A name in users.yaml. A single user needs none."),
    Setting("agent.max_turns", int, None, "Steps for one prompt. Default: 10 in the pipe, 50 elsewhere."),
    Setting(
        "prompts.agent.system_prompt",
        str,
        "",
        "Replaces the built-in system prompt.",
        harmless=True,
        aliases=("agent.system_prompt",),
    ),
    Setting(
        "prompts.agent.custom_instructions",
        str,
        "",
        "Follows the system prompt.",
        harmless=True,
        aliases=("agent.custom_instructions",),
    ),
    Setting("agent.role", str, "", "Takes the system prompt from `~/.config/infer/roles/NAME.md`."),
    Setting("agent.mode", ("", "plan", "standard", "auto", "yolo"), "", "What needs approval. Default: by front."),
    Setting("session", str, "", "A file that holds the conversation, instead of the store."),
    Setting("storage.enabled", bool, True, "Whether conversations are saved."),
    Setting("storage.jsonl.path", str, "~/.infer/conversations", "The folder of saved conversations."),
]
