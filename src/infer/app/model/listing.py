"""The models that -m could name right now, for `infer models` and for pickers."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from infer.app.model import open_model, subscribed_model, wanted_name
from infer.core.context import Settings
from infer.core.errors import InferError
from infer.core.usage import money
from infer.models import discover
from infer.models.catalog import Facts, models_of
from infer.models.choose import embedded_source, endpoint_for
from infer.models.plugins import all_providers
from infer.models.providers import Provider

LOCAL_SECONDS, URL_SECONDS = 1, 5
CLAUDE_CODE = ("claude-code/sonnet", "claude-code/opus", "claude-code/haiku")


class Choice(NamedTuple):
    name: str  # as -m takes it
    model: str  # what that name stands for
    current: bool
    context_size: int | None
    input_price: float | None  # for a million tokens
    output_price: float | None
    billing: str  # paid, free, subscription or unknown

    def matches(self, words: list[str]) -> bool:
        return all(word.lower() in f"{self.name} {self.model} {self.billing}".lower() for word in words)

    def row(self, currency: str) -> dict[str, str]:
        prices = (money(price or 0, currency) for price in (self.input_price, self.output_price))
        return {
            "": "*" * self.current,
            "name": self.name if self.name == self.model else f"{self.name} ({self.model})",
            "context": f"{self.context_size:,}" if self.context_size else "unknown",
            "billing": self.billing,
            "price": " / ".join(prices) if self.billing == "paid" else "",
        }


def list_models(settings: Settings, notify: Callable[[str], object] = lambda text: None) -> list[Choice]:
    """Only servers on this machine and the configured URL are asked. `notify` hears what had to be left out."""
    current = wanted_name(settings) or next(discover.discover(settings), ("local", ""))[0]
    embedded = ["local"] if embedded_source(settings, "local") is not None else []
    claude = [name for name in CLAUDE_CODE if settings["claude_code.enabled"] and subscribed_model(settings, name)]
    served, sold = _on_offer(settings, notify)
    served = [name for name in served if _is_wanted(settings, name)]
    sold = [(name, facts) for name, facts in sold if _is_wanted(settings, name)]
    choices = {}
    for name in dict.fromkeys([*settings["models"], current, *claude, *embedded, *served]):
        try:
            model = open_model(settings, name)
            choices[name] = _choice(name, model.id, model.facts, current)
        except InferError as error:
            notify(f"Left out {name}: {error}")
    return [*choices.values(), *(_choice(name, name, facts, current) for name, facts in sold if name not in choices)]


def _on_offer(settings: Settings, notify: Callable[[str], object]) -> tuple[list[str], list[tuple[str, Facts]]]:
    """The names that servers give, and the catalogues of vendors."""
    if not (settings["url"] or (settings["gateway.url"] and not settings["gateway.run"])):
        providers = all_providers(settings, notify)
        servers = [vendor for vendor, provider in providers.items() if provider.billing == "free"]
        with ThreadPoolExecutor(len(servers)) as pool:
            served = [name for names in pool.map(partial(_running, settings), servers) for name in names]
        return served, list(_sold(settings, providers))
    try:  # with a URL set, a vendor's id would go there too
        return discover.list_models(settings, endpoint_for(settings, ""), URL_SECONDS) or [], []
    except InferError as error:
        notify(str(error))
        return [], []


def _is_wanted(settings: Settings, name: str) -> bool:
    def is_among(patterns: list[str]) -> bool:
        return any(fnmatchcase(spelling, each) for each in patterns for spelling in (name, name.partition("/")[2]))

    return is_among(settings["gateway.include_models"] or ["*"]) and not is_among(settings["gateway.exclude_models"])


def _running(settings: Settings, vendor: str) -> list[str]:
    with suppress(InferError):
        served = discover.chat_models(settings, endpoint_for(settings, f"{vendor}/any"), LOCAL_SECONDS)
        return [f"{vendor}/{model}" for model in served]
    return []


def _sold(settings: Settings, providers: dict[str, Provider]) -> Iterator[tuple[str, Facts]]:
    for vendor, provider in providers.items():
        if any(map(settings.variable, provider.keys)):
            known, default = dict(models_of(settings, vendor, provider)), f"{vendor}/{provider.default_model}"
            if provider.default_model and default not in known:
                yield default, open_model(settings, default).facts
            yield from known.items()


def _choice(name: str, model: str, facts: Facts, current: str) -> Choice:
    input_price, output_price = (facts.price() or (None, None))[:2]
    return Choice(name, model, name == current, facts.window, input_price, output_price, facts.billing)
