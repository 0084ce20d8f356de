"""The data that ships with genai-prices. That library is slow to import, so its answers are cached, misses too."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from infer.core.messages import Json
from infer.core.version import VERSION
from infer.host.files import cached
from infer.models.catalog import KINDS, NO_CHARGE

THEIR_NAMES = {"gemini": "google", "bedrock": "aws", "xai": "x-ai", "glm": "zai", "moonshot": "moonshotai"}
NOT_FOR_CHAT = "audio decision embed ft: image -live -maas moderation realtime rerank sonic transcribe tts"


def look_up(home: Path, vendor: str, url: str, model: str) -> Json:
    """`window` and `tariffs`, or nothing. `by_name` marks an entry that is the maker's, not this seller's."""

    def derive() -> Json:
        from genai_prices.data_snapshot import get_snapshot

        find = get_snapshot().find_provider_model
        if vendor:
            with suppress(LookupError):
                return _entry(find(model, None, THEIR_NAMES.get(vendor, vendor), None)[1])
        if url:
            with suppress(LookupError):
                return _entry(find(model, None, None, url)[1])
        with suppress(LookupError):
            return _entry(find(model.rpartition("/")[2], None, None, None)[1]) | {"by_name": True}
        return {}

    return _remembered(home, (vendor, url, model), derive)


def sold_by(home: Path, vendor: str) -> dict[str, Json]:
    def derive() -> Json:
        from genai_prices.data_snapshot import get_snapshot

        sellers = (each for each in get_snapshot().providers if each.id == THEIR_NAMES.get(vendor, vendor))
        return {model.id: _entry(model) for seller in sellers for model in seller.models if _is_on_offer(vendor, model)}

    return _remembered(home, (vendor,), derive)


def _remembered(home: Path, question: tuple[str, ...], derive: Callable[[], Json]) -> Json:
    library = PathFinder.find_spec("genai_prices")
    sources = [Path(library.origin).with_name("data.py")] if library and library.origin else []
    return cached(home, f"prices-{zlib.crc32(ascii(question).encode()):08x}", sources, derive, (VERSION, question))


def _is_on_offer(vendor: str, model: Any) -> bool:
    """The list also has retired models, others than for chat, and under Google those that only Vertex AI serves."""
    if vendor == "gemini" and not model.id.startswith(("gemini", "gemma")):
        return False
    is_for_chat = not any(word in model.id for word in NOT_FOR_CHAT.split())
    return is_for_chat and not model.deprecated and bool(_window(model))


def _window(model: Any) -> int | None:
    """Where a seller's entry has none, the smallest that other sellers give for the same model."""
    from genai_prices.data import providers

    others = (each for seller in providers for each in seller.models if each.id.rpartition("/")[2] == model.id)
    return model.context_window or min(filter(None, (each.context_window for each in others)), default=None)


def _entry(model: Any) -> Json:
    if isinstance(model.prices, list):
        tariffs = [_tariff(each.prices) | _condition(each.constraint) for each in model.prices]
    else:
        tariffs = [_tariff(model.prices)]
    return {"window": _window(model), "tariffs": tariffs}


def _tariff(prices: Any) -> Json:
    given = {name: price for name, price in vars(prices).items() if price is not None}
    rates = {kind: _steps(given[f"{kind}_mtok"]) for kind in KINDS if f"{kind}_mtok" in given}
    return {"rates": rates} if given else NO_CHARGE


def _steps(price: Any) -> list[tuple[int, float]]:
    tiers = getattr(price, "tiers", ())
    return [(0, float(getattr(price, "base", price))), *((tier.start, float(tier.price)) for tier in tiers)]


def _condition(constraint: Any) -> Json:
    """Dates and hours are in UTC."""
    if hasattr(constraint, "start_time"):
        return {"hours": [f"{constraint.start_time:%H:%M:%S}", f"{constraint.end_time:%H:%M:%S}"]}
    return {"since": constraint.start_date.isoformat()} if constraint else {}
