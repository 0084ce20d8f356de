"""The hosts and addresses that the user's lists let a fetch reach."""

from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import NamedTuple

from infer.core.context import Settings
from infer.core.errors import ToolError
from infer.host.web import addresses

Entry = str | IPv4Network | IPv6Network


class Reach(NamedTuple):
    allowed: Sequence[Entry]
    blocked: Sequence[Entry]
    private: Sequence[Entry]

    @classmethod
    def of(cls, settings: Settings) -> "Reach":
        keys = (f"tools.web_fetch.{name}" for name in ("allowed_domains", "blocked_domains", "private_hosts"))
        allowed, blocked, private = ([_entry(key, text) for text in settings[key]] for key in keys)
        # To allow a domain is not to trust its DNS, which may point anywhere.
        plainly_local = [entry for entry in allowed if entry == "localhost" or not isinstance(entry, str)]
        return cls(allowed, blocked, private + plainly_local)

    def check_host(self, host: str) -> None:
        if _covers(self.blocked, host):
            raise ToolError(f"{host} is in tools.web_fetch.blocked_domains, so it is not fetched.")
        if self.allowed and not _covers(self.allowed, host):
            raise ToolError(f"{host} is not fetched. The user can add it to tools.web_fetch.allowed_domains.")

    def may_connect(self, host: str, address: str) -> bool:
        is_listed = host in self.private or _covers(self.private, address)
        return (is_listed or addresses.is_public(address)) and not _covers(self.blocked, address)


def _entry(key: str, text: str) -> Entry:
    with suppress(ValueError):
        return ip_network(text.strip(), strict=False)
    try:
        return addresses.canonical_host(text.strip().removeprefix("*").removeprefix("."))
    except ValueError:
        raise ToolError(f"{key} holds {text!r}. Give a host alone, as in example.com, or a network.") from None


def _covers(entries: Sequence[Entry], host: str) -> bool:
    try:
        address = addresses.unwrapped(host)
    except ValueError:
        return any(f".{host}".endswith(f".{entry}") for entry in entries if isinstance(entry, str))
    return any(address in entry for entry in entries if not isinstance(entry, str))
