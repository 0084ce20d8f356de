"""Keeping a conversation within the model's window."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("compact.enabled", bool, True, "Mask and summarise old messages when the context fills up."),
    Setting("compact.auto_at", int, 80, "The percentage of the window at which that happens."),
    Setting(
        "compact.max_tokens",
        int,
        0,
        "Treat the window as no larger than this. 0 leaves it to the model.",
        aliases=("max_context_size", "compact.max_context_size"),
    ),
    Setting("compact.max_messages", int, 0, "Summarise when the context has more messages than this. 0 is no limit."),
    Setting("compact.keep_first_messages", int, 2, "How many opening messages stay as they are, if they are short."),
    Setting("compact.keep_recent", int, 15, "How many of the latest messages stay as they are, as far as they fit."),
    Setting("compact.summary_max_tokens", int, 1024, "The longest summary."),
]
