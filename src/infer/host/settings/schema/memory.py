"""What is kept about a user from one conversation to the next."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting(
        "memory.enabled",
        bool,
        None,
        "Lasting memory. Unset, it is on everywhere but in the pipe.",
        aliases=("tools.memory.enabled",),
    ),
    Setting("memory.dir", str, "~/.infer/memory", "The folder of fact files, or `off`."),
    Setting("memory.max_chars", int, 4000, "How much of MEMORY.md a conversation begins with.", harmless=True),
    Setting("userinfo.enabled", bool, None, "The user's stored preferences. Unset, on everywhere but in the pipe."),
    Setting("userinfo.file", str, "~/.infer/userinfo.json", "Their JSON file, or `off`."),
]
