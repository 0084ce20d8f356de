"""One spelling for each URL and host, and which addresses are public. Nothing here touches the network."""

import re
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import quote, urlsplit, urlunsplit

from infer.core.errors import ToolError

GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")
# `is_global` lets these through in some versions of Python. The last is Azure's host agent.
NOT_PUBLIC = [ip_network(each) for each in ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "168.63.129.16")]
LEFT_UNQUOTED = "%/:?@!$&'()*+,;=[]"


def is_public(text: str) -> bool:
    address = unwrapped(text)
    if address.version == 6 and address not in GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in NOT_PUBLIC)


def unwrapped(text: str) -> IPv4Address | IPv6Address:
    """An IPv6 address that stands for an IPv4 one leads where that does."""
    address = ip_address(text)
    if isinstance(address, IPv4Address):
        return address
    if address in NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def canonical_host(host: str) -> str:
    """Lower-case ASCII without a final dot, with numbers such as 0x7f.1 in the usual form. Or a ValueError."""
    if ":" in host:
        address = IPv6Address(host.partition("%")[0])
        return str(address.ipv4_mapped or address)
    host = host.encode("idna").decode().lower().removesuffix(".")
    if not re.fullmatch(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*", host):
        raise ValueError("it names no host")
    with suppress(OSError):
        return socket.inet_ntoa(socket.inet_aton(host))
    return host


def canonical_url(url: str) -> str:
    """Put together anew, so that libcurl cannot find another host in it than the one that was judged."""
    url = url.strip()
    try:
        parts = urlsplit(url if re.match(r"[a-zA-Z][\w+.-]*:(?!\d+(/|$))", url) else f"https://{url}")
        if parts.scheme not in ("http", "https"):
            raise ValueError("only http and https are fetched")
        host = canonical_host(parts.hostname or "")
        login, at, _ = parts.netloc.rpartition("@")
        port = "" if parts.port is None else f":{parts.port}"
        place = quote(login, "%:") + at + (f"[{host}]" if ":" in host else host) + port
        path, query = quote(parts.path or "/", LEFT_UNQUOTED), quote(parts.query, LEFT_UNQUOTED)
    except ValueError as error:
        raise ToolError(f"Cannot fetch {url!r:.200}: {error}.") from None
    return urlunsplit((parts.scheme, place, path, query, ""))


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""
