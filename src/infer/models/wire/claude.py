"""What each Claude accepts, whether it is reached at Anthropic or through a cloud."""

from infer.core.messages import Json

BUDGETS = {"low": 2048, "on": 8192, "medium": 8192, "high": 24576}
MIN_BUDGET = 1024
EFFORTS = ("low", "medium", "high")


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
        # From 5 on a model thinks unasked, and some refuse to be told not to.
        return {"output_config": {"effort": "low"}} if release >= (5, 0) else {"thinking": {"type": "disabled"}}
    if release >= (4, 6):
        effort = {"output_config": {"effort": thinking}} if thinking in EFFORTS else {}
        return {"thinking": {"type": "adaptive", "display": "summarized"}} | effort
    budget = min(BUDGETS[thinking], max_tokens * 3 // 4)
    return {"thinking": {"type": "enabled", "budget_tokens": budget}} if budget >= MIN_BUDGET else {}
