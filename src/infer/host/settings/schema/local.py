"""The embedded model."""

from infer.host.settings.schema.setting import Setting

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
DEFAULT_DOWNLOAD_BYTES = 6_170_000_000

SETTINGS = [
    Setting("local.model", str, DEFAULT_MODEL, "What `-m local` runs: a GGUF file, a folder or a hub repository."),
    Setting("local.directory", str, "~/.cache/infer/models", "Where downloaded and converted models are kept."),
    Setting("local.idle_minutes", float, 15, "How long the server stays up with nothing to do."),
    Setting("local.context_size", int, 16384, "The window in tokens, if the model's own is not smaller."),
    Setting("local.temperature", float, 0.2, "Sampling temperature, where a request names none."),
    Setting("local.threads", int, None, "Threads that run the model. Default: one for each physical core."),
]
