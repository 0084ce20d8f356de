"""Which tools the model gets, and how they are described."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("tools.enabled", bool, True, "Whether the model gets any tools."),
    Setting("tools.*.enabled", bool, None, "Switches one tool on or off. Default: on, but in the pipe only `bash`."),
    Setting("tools.safety.read_before_write", bool, True, "Whether `write` replaces only files that the model read."),
    Setting("prompts.tools.*.description", str, "", "Replaces what the model reads about a tool.", harmless=True),
    Setting("prompts.directory", str, "", "A folder whose files replace the built-in prompts of the same names."),
]
