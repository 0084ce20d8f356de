"""One model at one address."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from infer.models.providers import PROVIDERS, Dialect, Provider


class Endpoint(NamedTuple):
    name: str  # what the user calls it
    vendor: str  # its provider's name
    model: str
    url: str
    key: str = ""
    options: Mapping[str, Any] = {}  # its entry under `models`
    env: Mapping[str, str] = {}  # for credentials that are more than a key
    own_row: Provider | None = None  # for a vendor that is not in PROVIDERS

    @property
    def id(self) -> str:
        """How the log names it. A model behind a plain URL goes by the name that the URL knows."""
        return self.model if self.vendor == "openai-compatible" else f"{self.vendor}/{self.model}"

    @property
    def provider(self) -> Provider:
        return self.own_row or PROVIDERS[self.vendor]

    @property
    def wire(self) -> ModuleType:
        return import_module(self.provider.wire_module)

    @property
    def dialect(self) -> Dialect:
        return _dialect_at(self.url) if self.vendor == "openai-compatible" else self.provider.dialect

    @property
    def address(self) -> str:
        """The URL without any password or query, to be shown."""
        if not self.url:
            return self.vendor  # its address comes from a configuration of its own
        scheme, _, rest = self.url.partition("://")
        return f"{scheme}://{rest.rpartition('@')[2]}".partition("?")[0]

    def url_of(self, path: str) -> str:
        base, mark, query = self.url.partition("?")
        return base.rstrip("/").removesuffix(path) + path + mark + query


@cache
def _dialect_at(url: str) -> Dialect:
    """A plain URL may well be a known vendor's."""
    host = url.split("/")[2:3]
    known = (row for row in PROVIDERS.values() if row.url.split("/")[2:3] == host)
    return next(known, PROVIDERS["openai-compatible"]).dialect
