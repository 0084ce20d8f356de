"""GET for URLs that a model or a stranger chose. Every redirect is judged as the first request was."""

import socket
import time
from contextlib import closing
from email.message import Message
from typing import NamedTuple
from urllib.parse import urljoin

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import ToolError
from infer.host.http import Http, HttpError, HttpRequest
from infer.host.web import addresses
from infer.host.web.addresses import canonical_url, host_of
from infer.host.web.reach import Reach

MAX_REDIRECTS = 10
REDIRECTS = (301, 302, 303, 307, 308)
HEADERS = {"Accept": "text/markdown, text/html;q=0.9, */*;q=0.8"}


class Page(NamedTuple):
    url: str  # where the redirects ended
    media_type: str  # empty if the server named none
    charset: str | None
    body: bytes


class Unavailable(ToolError):
    """The server answered, but not with the page. `is_public` holds if every address on the way was."""

    def __init__(self, url: str, status: int, *, is_public: bool) -> None:
        super().__init__(f"Cannot fetch {url}: the server answered HTTP {status}.")
        self.status = status
        self.is_public = is_public


class Gate:
    """Judges the addresses of one host, and remembers the verdicts."""

    def __init__(self, reach: Reach, host: str) -> None:
        self._reach, self._host = reach, host
        self.is_listed = host in reach.private
        self.passed: list[str] = []
        self.refused: list[str] = []

    def __call__(self, address: str) -> bool:
        may_pass = self._reach.may_connect(self._host, address)
        (self.passed if may_pass else self.refused).append(address)
        return may_pass

    @property
    def is_public(self) -> bool:
        return bool(self.passed) and all(map(addresses.is_public, self.passed))

    def refusal(self) -> ToolError:
        return ToolError(
            f"{self._host} is at a private or blocked address, so it is not fetched. "
            "The user can list a private one in tools.web_fetch.private_hosts."
        )


def fetch(settings: Settings, url: str, cancel: Cancel, reach: Reach | None = None) -> Page:
    """The page, or a ToolError."""
    reach, limits = reach or Reach.of(settings), settings["tools.web_fetch.safety"]
    deadline, is_public = time.monotonic() + limits["timeout"], True
    for _ in range(MAX_REDIRECTS + 1):
        url = canonical_url(url)
        reach.check_host(host_of(url))
        gate = Gate(reach, host_of(url))
        request = HttpRequest(url, HEADERS, seconds=deadline - time.monotonic(), max_body=limits["max_size"])
        status, headers, body = _get(settings, request, gate, cancel)
        is_public &= gate.is_public
        if 200 <= status < 300:
            return _page(url, headers.get("content-type", ""), body)
        if status not in REDIRECTS or "location" not in headers:
            raise Unavailable(url, status, is_public=is_public)
        url = _target(url, headers["location"])
        if not limits["allow_redirect"]:
            raise ToolError(f"The page redirects to {url} and tools.web_fetch.safety.allow_redirect is off.")
    raise ToolError(f"The page redirects more than {MAX_REDIRECTS} times.")


def _get(settings: Settings, request: HttpRequest, gate: Gate, cancel: Cancel) -> tuple[int, dict[str, str], bytes]:
    with closing(Http(settings.env)) as http:
        if http.proxy_for(request.url):
            _judge_for_proxy(host_of(request.url), gate)
        else:
            request = request._replace(may_connect=gate)
        try:
            with http.open(request, cancel, settings["tools.web_fetch.safety.timeout"]) as response:
                return response.status, response.headers, response.read() if response.status < 300 else b""
        except HttpError as error:
            if gate.refused and not gate.passed:
                raise gate.refusal() from None
            raise ToolError(f"Cannot fetch {request.url}: {error}") from None


def _judge_for_proxy(host: str, gate: Gate) -> None:
    """The proxy dials, out of our sight, so the name is judged by every address that it has here."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except OSError:
        if gate.is_listed:
            return
        raise ToolError(
            f"{host} has no address here, so where the proxy would lead is unknown. "
            "The user can list it in tools.web_fetch.private_hosts."
        ) from None
    if not all(gate(str(place[0])) for *_, place in found):
        raise gate.refusal()


def _target(url: str, location: str) -> str:
    try:
        return urljoin(url, location.encode("latin-1").decode(errors="replace"))
    except ValueError:
        raise ToolError(f"{url} redirects to something that is not a URL.") from None


def _page(url: str, content_type: str, body: bytes) -> Page:
    header = Message()
    header["Content-Type"] = content_type
    return Page(url, content_type.partition(";")[0].strip().lower(), header.get_content_charset(), body)
