"""What is known of a model without asking it: its window and its prices."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from infer.core.context import Settings
from infer.core.errors import UsageError
from infer.core.messages import Json
from infer.host.http import is_loopback
from infer.host.settings.keys import variable_name
from infer.models.endpoint import Endpoint
from infer.models.providers import ALIASES, PROVIDERS, Provider

Rates = dict[str, list[tuple[int, float]]]
"""By kind of token: each prompt size above which a price holds, and that price for a million tokens."""

KINDS = ("input", "output", "cache_read", "cache_write")
NO_CHARGE: Json = {"rates": {"input": [(0, 0.0)], "output": [(0, 0.0)]}}
SOLD_BY_MAKER_ONLY = ("claude", "gemini", "grok", "chatgpt", "gpt-3", "gpt-4", "gpt-5", "gpt-6", "o1", "o3", "o4")
LOCAL_PORTS = {":11434/": "ollama", ":1234/": "lmstudio"}  # other servers' ports are popular with proxies too


class Price(NamedTuple):
    """For a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float


class Facts(NamedTuple):
    window: int | None = None
    tariffs: tuple[Json, ...] = ()  # `rates`, perhaps `since` a date or within `hours`; the last that applies wins
    billing: str = "unknown"  # or paid, free or subscription
    tracked: bool = True  # false where the user wants no costs

    def price(self, prompt_tokens: int = 0, at: float | None = None) -> Price | None:
        """What a request with a prompt of that size is billed at, now or at that time. None if it is unknown."""
        if not self.tariffs:
            return None
        now = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(at)).split()
        rates: Rates = next((each for each in self.tariffs[::-1] if _applies(each, *now)), self.tariffs[0])["rates"]
        if not ("input" in rates and "output" in rates):
            return None
        steps = (rates.get(kind, rates["input"]) for kind in KINDS)
        return Price(*(max(step for step in each if step[0] < max(prompt_tokens, 1))[1] for each in steps))


def facts_of(settings: Settings, endpoint: Endpoint) -> Facts:
    vendor, model = _seller(settings, endpoint)
    return _facts(settings, endpoint, vendor, _listed(settings, endpoint, vendor, model))


def models_of(settings: Settings, vendor: str, provider: Provider) -> Iterator[tuple[str, Facts]]:
    """The ids of the chat models that a vendor is known to sell."""
    from infer.models.price_list import sold_by

    for model, listed in sold_by(settings.home, vendor).items():
        endpoint = Endpoint(f"{vendor}/{model}", vendor, model, "", own_row=provider)
        yield endpoint.id, _facts(settings, endpoint, vendor, listed)


def _applies(tariff: Json, day: str, clock: str) -> bool:
    if "hours" not in tariff:
        return bool(day >= tariff.get("since", ""))
    start, end = tariff["hours"]
    return bool(start <= clock < end if start <= end else not end <= clock < start)


def _seller(settings: Settings, endpoint: Endpoint) -> tuple[str, str]:
    """The vendor whose terms hold, and its name for the model."""
    vendor, model = endpoint.vendor, endpoint.model
    gateway = settings["gateway.url"].rstrip("/")
    if vendor == "requesty" or (vendor == "openai-compatible" and gateway and endpoint.url.startswith(gateway)):
        prefix, _, rest = model.partition("/")
        prefix = ALIASES.get(prefix, prefix)
        vendor, model = (prefix, rest) if rest and prefix in PROVIDERS else (vendor, model)
    elif vendor == "openai-compatible" and is_loopback(endpoint.url):
        vendor = next((server for port, server in LOCAL_PORTS.items() if port in endpoint.url), vendor)
    return "ollama_cloud" if vendor == "ollama" and model.endswith(("-cloud", ":cloud")) else vendor, model


def _billing(endpoint: Endpoint, seller: str) -> str:
    return PROVIDERS.get(seller, endpoint.provider).billing


def _listed(settings: Settings, endpoint: Endpoint, vendor: str, model: str) -> Json:
    """Anybody may serve an open model at any price, and on this machine with any window."""
    is_closed = model.rpartition("/")[2].lower().startswith(SOLD_BY_MAKER_ONLY)
    is_plain = vendor == "openai-compatible"
    if _billing(endpoint, vendor) == "free" or (is_plain and not is_closed and is_loopback(endpoint.url)):
        return {}
    from infer.models.price_list import look_up

    url = endpoint.address if is_plain or vendor not in PROVIDERS else ""
    listed = look_up(settings.home, "" if is_plain else vendor, url, model)
    return listed if is_closed or not listed.get("by_name") else {"window": listed["window"]}


def _facts(settings: Settings, endpoint: Endpoint, vendor: str, listed: Json) -> Facts:
    window = endpoint.options.get("context_size") or listed.get("window") or endpoint.provider.window
    if not settings["pricing.enabled"]:
        return Facts(window, tracked=False)
    custom = _custom_entry(settings, endpoint)
    billing = "subscription" if custom.get("requires_pro") else _billing(endpoint, vendor)
    tariffs = listed.get("tariffs", ()) if billing == "paid" else [NO_CHARGE]
    rates = {kind: [(0, price)] for kind in KINDS if (price := custom.get(f"{kind}_price_per_mtoken")) is not None}
    if "input" in rates and "output" in rates:
        tariffs = [{"rates": rates}]
    facts = Facts(window, tuple(each | {"rates": each["rates"] | rates} for each in tariffs))
    if not (price := facts.price()):
        return facts
    if min(price) < 0:
        raise UsageError(f"A price of {endpoint.name} is negative. Correct it under pricing.custom_prices.")
    is_subscribed = billing == "subscription" and (not rates or custom["requires_pro"])
    return facts._replace(billing="subscription" if is_subscribed else "paid" if any(price) else "free")


def _custom_entry(settings: Settings, endpoint: Endpoint) -> Json:
    """Names are compared as variables spell them, since a variable cannot say `openai/gpt-4o`."""
    entries = {variable_name(name): entry for name, entry in settings["pricing.custom_prices"].items()}
    names = map(variable_name, (endpoint.name, f"{endpoint.vendor}/{endpoint.model}", endpoint.model))
    return next((entries[name] for name in names if name in entries), {})
