"""The tokens and the money that one request took."""

from infer.core.messages import Json, Message
from infer.core.model import Request
from infer.models.catalog import Facts, Price

MILLION = 1_000_000
BY_TOKENS = Price(1, 1, 1, 1)


def account(reply: Message, request: Request, facts: Facts) -> None:
    """Give the reply a `usage`, and a `cost` if that is known."""
    usage = reply.get("usage") or {}
    if not (usage.get("input") and usage.get("output")):
        usage = reply["usage"] = _estimated(usage, reply, request)
    price = facts.price(usage["input"])
    if facts.tracked and usage.get("charged") is not None:
        # The bill is one sum. The list price, or failing that the token counts, say how it divides.
        shares = _priced(usage, price if price and all(price[:2]) else BY_TOKENS)
        whole = sum(shares.values())
        reply["cost"] = {side: round(usage["charged"] * share / whole, 12) for side, share in shares.items()}
    elif price:
        reply["cost"] = _priced(usage, price)


def _priced(usage: Json, price: Price) -> dict[str, float]:
    read, written = usage.get("cached", 0), usage.get("cache_written", 0)
    fresh = max(usage["input"] - read - written, 0)
    prompt = fresh * price.input + read * price.cache_read + written * price.cache_write
    return {"input": round(prompt / MILLION, 12), "output": round(usage["output"] * price.output / MILLION, 12)}


def _estimated(usage: Json, reply: Message, request: Request) -> Json:
    """Some servers send zeros for counts they do not keep. No output is believed only of a reply that is empty."""
    from infer.core.tokens import message_tokens, request_tokens, tokens_in

    if usage.get("input") and not any(map(reply.get, ("content", "tool_calls", "reasoning"))):
        return {"output": 0} | usage
    counts = {
        "input": usage.get("input") or request_tokens(request),
        "output": usage.get("output") or message_tokens(reply) + tokens_in(reply.get("reasoning", "")),
    }
    return {"cached": 0, "cache_written": 0} | usage | counts | {"estimated": True}
