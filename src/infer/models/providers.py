"""Providers, as data."""

from collections.abc import Mapping
from typing import NamedTuple

from infer.core.messages import Json

LEVELS = ("on", "low", "medium", "high")
EFFORT = {level: {"reasoning_effort": {"on": "medium", "off": "none"}.get(level, level)} for level in ("off", *LEVELS)}
ALL_OR_NONE = dict.fromkeys(LEVELS, EFFORT["high"]) | {"off": EFFORT["off"]}
SWITCH = {level: {"thinking": {"type": "disabled" if level == "off" else "enabled"}} for level in EFFORT}
TEMPLATE = {level: {"chat_template_kwargs": {"enable_thinking": level != "off"}} for level in ("off", "on")}
ROUTER = {level: {"reasoning": {"effort": EFFORT[level]["reasoning_effort"]}} for level in EFFORT}
WITH_USAGE: Json = {"stream_options": {"include_usage": True}}


class Dialect(NamedTuple):
    """How a provider's Chat Completions differ from everybody else's."""

    thinking: Mapping[str, Json] = EFFORT  # the request fields for each level
    reasoning_field: str = ""  # in which it wants its own reasoning back
    max_tokens_field: str = "max_tokens"
    key_header: str = ""  # instead of Authorization
    schemas: str = ""  # whether it takes a JSON Schema "with tools", or only "alone"
    fields: Json = WITH_USAGE  # in every request
    nine_letter_ids: bool = False
    answers_results: bool = False  # it refuses a user's message right after a tool's result
    signs_calls: bool = False
    marks_cache: bool = False  # it passes a cache mark on to Claude


class Provider(NamedTuple):
    url: str = ""  # `{NAME}` is a variable
    keys: tuple[str, ...] = ()  # the variables that may hold its key
    default_model: str = ""  # used when only its key is known
    dialect: Dialect = Dialect()
    wire: str = "chat"  # a module of infer.models.wire
    url_variable: str = ""  # which replaces `url`, as in the vendor's own SDK
    billing: str = "paid"  # or free, or subscription
    window: int | None = None  # for models of which nothing else is known

    @property
    def wire_module(self) -> str:
        return self.wire if "." in self.wire else f"infer.models.wire.{self.wire}"


OPENAI = Dialect(max_tokens_field="max_completion_tokens", schemas="with tools")
SWITCHED = Dialect(SWITCH, "reasoning_content")
SELF_HOSTED = Dialect(EFFORT | TEMPLATE, "reasoning_content", schemas="alone")
GLM_KEYS = ("ZAI_API_KEY", "GLM_API_KEY", "ZHIPUAI_API_KEY")

# fmt: off
PROVIDERS = {
    "anthropic": Provider("https://api.anthropic.com", ("ANTHROPIC_API_KEY",), "claude-sonnet-5-6",
                          wire="anthropic", url_variable="ANTHROPIC_BASE_URL"),
    "openai": Provider("https://api.openai.com/v1", ("OPENAI_API_KEY",), "gpt-6.1-terra", OPENAI,
                       wire="responses", url_variable="OPENAI_BASE_URL"),
    "gemini": Provider("https://generativelanguage.googleapis.com", ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
                       "gemini-3.8-flash", Dialect(signs_calls=True), "gemini", "GOOGLE_GEMINI_BASE_URL"),
    "azure": Provider("{AZURE_OPENAI_ENDPOINT}", ("AZURE_OPENAI_API_KEY",), "", OPENAI._replace(key_header="api-key")),
    "bedrock": Provider("", ("AWS_BEARER_TOKEN_BEDROCK",), wire="bedrock"),
    "openrouter": Provider("https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY", "OR_API_KEY"), "openrouter/auto",
                           Dialect(ROUTER, schemas="alone", marks_cache=True)),
    "requesty": Provider("https://router.requesty.ai/v1", ("REQUESTY_API_KEY",), "openai/gpt-5.4-mini"),
    "deepseek": Provider("https://api.deepseek.com", ("DEEPSEEK_API_KEY",), "deepseek-v4-pro", SWITCHED),
    "groq": Provider("https://api.groq.com/openai/v1", ("GROQ_API_KEY",), "openai/gpt-oss-120b",
                     Dialect(EFFORT | {"on": {}})),
    "mistral": Provider("https://api.mistral.ai/v1", ("MISTRAL_API_KEY",), "mistral-medium-latest",
                        Dialect(ALL_OR_NONE, schemas="alone", fields={}, nine_letter_ids=True, answers_results=True)),
    "cohere": Provider("https://api.cohere.ai/compatibility/v1", ("COHERE_API_KEY", "CO_API_KEY"), "command-a-03-2025",
                       Dialect(ALL_OR_NONE)),
    "xai": Provider("https://api.x.ai/v1", ("XAI_API_KEY",), "grok-4.7",
                    Dialect(EFFORT | {"on": {}}, schemas="with tools")),
    "glm": Provider("https://api.z.ai/api/paas/v4", GLM_KEYS, "glm-5.4", SWITCHED),
    "glm-codeplan": Provider("https://api.z.ai/api/coding/paas/v4", GLM_KEYS, "", SWITCHED, billing="subscription"),
    "moonshot": Provider("https://api.moonshot.ai/v1", ("MOONSHOT_API_KEY",), "kimi-k3", SWITCHED),
    "minimax": Provider("https://api.minimax.io/v1", ("MINIMAX_API_KEY",), "MiniMax-M4",
                        Dialect({}, fields=WITH_USAGE | {"reasoning_split": True})),
    "cloudflare": Provider("https://api.cloudflare.com/client/v4/accounts/{CLOUDFLARE_ACCOUNT_ID}/ai/v1",
                           ("CLOUDFLARE_API_KEY", "CLOUDFLARE_API_TOKEN")),
    "ollama_cloud": Provider("https://ollama.com/v1", ("OLLAMA_CLOUD_API_KEY", "OLLAMA_API_KEY"), "gpt-oss:120b",
                             Dialect(reasoning_field="reasoning"), billing="subscription"),
    "ollama": Provider("http://localhost:11434", dialect=Dialect(reasoning_field="reasoning", schemas="alone"),
                       wire="ollama", url_variable="OLLAMA_HOST", billing="free", window=32768),
    "lmstudio": Provider("http://localhost:1234/v1", dialect=SELF_HOSTED, billing="free"),
    "llamacpp": Provider("http://localhost:8080/v1", dialect=SELF_HOSTED, billing="free"),
    "vllm": Provider("http://localhost:8000/v1", dialect=SELF_HOSTED._replace(reasoning_field="reasoning"),
                     billing="free"),
    "openai-compatible": Provider(dialect=Dialect(EFFORT | TEMPLATE)),
}
# fmt: on
ALIASES = {
    "google": "gemini",
    "zai": "glm",
    "ollama-cloud": "ollama_cloud",
    "lm-studio": "lmstudio",
    "llama.cpp": "llamacpp",
}
LOCAL_SERVERS = ("ollama", "lmstudio", "llamacpp")
SUBSCRIPTIONS = ("claude-code", "github-copilot")  # reached through the vendor's own program, not a URL
