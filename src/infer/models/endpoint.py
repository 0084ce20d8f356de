"""One model at one address."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from infer.models.providers import PROVIDERS, Provider


class Endpoint(NamedTuple):
    name: str  # what the user calls it
    vendor: str  # a key of PROVIDERS
    model: str
    url: str
    key: str = ""
    options: Mapping[str, Any] = {}  # its entry under `models`
    env: Mapping[str, str] = {}  # for credentials that are more than a key

    @property
    def id(self) -> str:
        """How the log names it. A model behind a plain URL goes by the name that the URL knows."""
        return self.model if self.vendor == "openai-compatible" else f"{self.vendor}/{self.model}"

    @property
    def provider(self) -> Provider:
        return PROVIDERS[self.vendor]

    @property
    def address(self) -> str:
        """The URL without any password or query, to be shown."""
        scheme, _, rest = self.url.partition("://")
        return f"{scheme}://{rest.rpartition('@')[2]}".partition("?")[0]

    def url_of(self, path: str) -> str:
        base, mark, query = self.url.partition("?")
        return base.rstrip("/").removesuffix(path) + path + mark + query
