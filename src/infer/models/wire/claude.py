"""What each Claude accepts, whether it is reached at Anthropic or through a cloud."""

from infer.core.messages import Json, Message
from infer.core.model import Request
from infer.models.endpoint import Endpoint
from infer.models.wire.parts import reply_limit

BUDGETS = {"low": 2048, "on": 8192, "medium": 8192, "high": 24576}
MIN_BUDGET = 1024
EFFORTS = ("low", "medium", "high")
STRICT_OUTPUT = (4, 5)
NO_TEMPERATURE = (4, 7)
# From each version on. The first row is for other vendors' models.
REPLY_LIMITS = {(0, 0): 8192, (1, 0): 4096, (3, 5): 8192, (3, 7): 32000, (4, 5): 64000}


def settings(endpoint: Endpoint, request: Request) -> Json:
    """`max_tokens`, which is required, and as much of the thinking and the temperature as the model takes."""
    options, release = endpoint.options, version(endpoint.model)
    limit = reply_limit(endpoint, request) or REPLY_LIMITS[max(each for each in REPLY_LIMITS if each <= release)]
    fields = thinking_fields(endpoint.model, request.thinking, limit)
    if "budget_tokens" in fields.get("thinking", ()) and _began_without_thinking(request.messages):
        fields = {}
    thinks = fields.get("thinking", {}).get("type") in ("enabled", "adaptive")
    if options.get("temperature") is not None and not thinks and release < NO_TEMPERATURE:
        fields["temperature"] = options["temperature"]
    return {"max_tokens": limit} | fields


def version(model: str) -> tuple[int, int]:
    """(4, 5) for claude-haiku-4-5, (3, 7) for us.anthropic.claude-3-7-sonnet-20250219-v1:0, (0, 0) for no Claude."""
    name = model.lower().partition("claude")[2]
    words = "".join(letter if letter.isalnum() else " " for letter in name.partition("-v")[0]).split()
    major, minor, *_ = *(int(word) for word in words if word.isdecimal() and len(word) < 3), 0, 0
    return (5, 0) if "mythos" in words and not major else (major, minor)


def thinking_fields(model: str, thinking: str, max_tokens: int) -> Json:
    """The request's `thinking` and `output_config`. Other vendors' models get a budget, as all imitators know it."""
    release = version(model)
    if not thinking or (0, 0) < release < (3, 7):
        return {}
    if thinking == "off":
        return _least_thinking(model.lower(), release)
    if release >= (4, 6):
        effort = {"output_config": {"effort": thinking}} if thinking in EFFORTS else {}
        return {"thinking": {"type": "adaptive", "display": "summarized"}} | effort
    budget = min(BUDGETS[thinking], max_tokens * 3 // 4)
    return {"thinking": {"type": "enabled", "budget_tokens": budget}} if budget >= MIN_BUDGET else {}


def _least_thinking(model: str, release: tuple[int, int]) -> Json:
    if "sonnet" in model and release == (5, 5):
        return {"thinking": {"type": "between_tools"}}
    if "fable" in model or "mythos" in model or release >= ((5, 6) if "haiku" in model else (5, 5)):
        return {"output_config": {"effort": "low"}}  # these refuse to be told not to think
    return {"thinking": {"type": "disabled"}}


def _began_without_thinking(messages: list[Message]) -> bool:
    """Whether the turn under way did; a budget cannot be set in mid-turn. Only a reply without calls ends a turn."""
    first: Message = {}
    for message in reversed(messages):
        if message["role"] == "assistant":
            if "tool_calls" not in message:
                break
            first = message
    return bool(first) and "replay" not in first
