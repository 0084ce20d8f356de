"""Providers, as data."""

from typing import NamedTuple


class Provider(NamedTuple):
    url: str = ""
    keys: tuple[str, ...] = ()  # the variables that may hold its key
    default_model: str = ""  # used when only its key is known
    wire: str = "chat"  # a module of infer.models.wire
    nine_letter_ids: bool = False


PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1", ("OPENAI_API_KEY",), "gpt-5", "responses"),
    "anthropic": Provider("https://api.anthropic.com", ("ANTHROPIC_API_KEY",), "claude-sonnet-4-5", "anthropic"),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com", ("GEMINI_API_KEY", "GOOGLE_API_KEY"), "gemini-2.5-flash", "gemini"
    ),
    "bedrock": Provider("", ("AWS_BEARER_TOKEN_BEDROCK",), "", "bedrock"),
    "groq": Provider("https://api.groq.com/openai/v1", ("GROQ_API_KEY",), "openai/gpt-oss-120b"),
    "openrouter": Provider("https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY", "OR_API_KEY"), "openrouter/auto"),
    "ollama": Provider("http://localhost:11434/v1"),
    "lmstudio": Provider("http://localhost:1234/v1"),
    "llamacpp": Provider("http://localhost:8080/v1"),
    "openai-compatible": Provider(),
}
LOCAL_SERVERS = ("ollama", "lmstudio", "llamacpp")
