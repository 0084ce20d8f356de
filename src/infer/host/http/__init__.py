"""HTTP on libcurl: streamed, cancellable, over connections that stay open."""

import json
import os
import select
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from infer.core.cancel import Cancel
from infer.core.errors import InferError
from infer.core.version import VERSION
from infer.host.http.libcurl import pycurl

CONNECT_SECONDS = 15
MAX_BODY = 64 << 20
LASTING_FAULTS = {
    pycurl.E_PEER_FAILED_VERIFICATION: " If you trust its issuer, name that certificate in SSL_CERT_FILE.",
    pycurl.E_SSL_CACERT_BADFILE: " Check SSL_CERT_FILE.",
    pycurl.E_UNSUPPORTED_PROTOCOL: " A URL starts with http:// or https://.",
    pycurl.E_URL_MALFORMAT: " Check the URL.",
}
WATCH = {
    pycurl.POLL_IN: select.POLLIN,
    pycurl.POLL_OUT: select.POLLOUT,
    pycurl.POLL_INOUT: select.POLLIN | select.POLLOUT,
}


class HttpError(InferError):
    """No whole response came. `passing` says whether another try may help, `reached` whether anybody was there."""

    def __init__(self, reason: str, *, passing: bool = True, reached: bool = True) -> None:
        super().__init__(reason)
        self.passing = passing
        self.reached = reached


class HttpRequest(NamedTuple):
    url: str
    headers: Mapping[str, str] = {}
    body: bytes | None = None  # makes it a POST, unless `method` says otherwise
    method: str = ""
    seconds: float | None = None  # for the whole exchange
    max_body: int | None = None  # in bytes, once decompressed
    may_connect: Callable[[str], bool] | None = None
    """Judges each IP address just before it is dialled. No proxy and no open connection is used then."""


class Response(NamedTuple):
    status: int
    headers: dict[str, str]  # by lower-case name
    chunks: Iterator[bytes]

    def read(self) -> bytes:
        return b"".join(self.chunks)


def json_bytes(value: Any) -> bytes:
    """Compact UTF-8. Half of a surrogate pair, which servers refuse, becomes a question mark."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def origin(url: str) -> tuple[str, str, int] | None:
    """The scheme, host and port of a web address; None for any other text."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        pass
    return None


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host in ("localhost", "::1") or (host.startswith("127.") and host.replace(".", "").isdigit())


class Http:
    """Any thread may make requests; each borrows a connection for as long as it reads."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._idle: list[_Connection] = []

    @contextmanager
    def open(self, request: HttpRequest, cancel: Cancel, idle_timeout: float) -> Iterator[Response]:
        """Leaving the block before the body's end closes the connection."""
        options = self._options(request)
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = _Connection()
        try:
            with cancel.on(connection.wake):
                yield connection.start(options, request.max_body or MAX_BODY, cancel, idle_timeout)
        finally:
            connection.finish()
            self._idle.append(connection)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def proxy_for(self, url: str) -> str:
        """The proxy through which a request would go, or ""."""
        if not (proxy := self._named_proxy(url)):
            return ""
        from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

        parts, exempt = urlsplit(url), {"no": self._variable("no_proxy")}
        is_direct = any(proxy_bypass_environment(place, exempt) for place in (parts.hostname or "", parts.netloc))
        return "" if is_direct else proxy

    def _named_proxy(self, url: str) -> str:
        """Whatever `no_proxy` says, which libcurl applies by itself."""
        return "" if is_loopback(url) else self._variable(f"{urlsplit(url).scheme}_proxy", "all_proxy")

    def _options(self, request: HttpRequest) -> dict[int, Any]:
        headers = [f"{name}: {value}" for name, value in request.headers.items()]
        if not all(text.isprintable() for text in (request.url, request.method, *headers)):
            raise HttpError("A key, header or URL holds a line break or control character.", passing=False)
        options = {
            pycurl.URL: request.url.encode(),
            pycurl.HTTPHEADER: [header.encode() for header in (*headers, "Expect:")],
            pycurl.USERAGENT: f"infer/{VERSION}",
            pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
            pycurl.ACCEPT_ENCODING: "",
            pycurl.CONNECTTIMEOUT: CONNECT_SECONDS,
            pycurl.TCP_KEEPALIVE: 1,
            pycurl.NOSIGNAL: 1,
            pycurl.PROXY: self._named_proxy(request.url),
            pycurl.NOPROXY: self._variable("no_proxy"),
        }
        if certificates := self._env.get("SSL_CERT_FILE"):
            options |= {pycurl.CAINFO: certificates, pycurl.PROXY_CAINFO: certificates}
        if request.method:
            options |= {pycurl.CUSTOMREQUEST: request.method, pycurl.NOBODY: request.method == "HEAD"}
        if request.seconds is not None:
            options[pycurl.TIMEOUT_MS] = max(1, int(request.seconds * 1000))
        if request.may_connect:
            options |= _guarded(request.may_connect)
        return options if request.body is None else options | {pycurl.POSTFIELDS: request.body}

    def _variable(self, *names: str) -> str:
        values = (self._env.get(spelling) for name in names for spelling in (name, name.upper()))
        return next(filter(None, values), "")


def _guarded(may_connect: Callable[[str], bool]) -> dict[int, Any]:
    import socket

    def open_socket(_purpose: int, peer: Any) -> socket.socket | int:
        with suppress(OSError):  # a machine without IPv6 goes on to the next address
            if may_connect(peer.addr[0]):
                return socket.socket(peer.family, peer.socktype, peer.protocol)
        return pycurl.SOCKET_BAD

    return {pycurl.OPENSOCKETFUNCTION: open_socket, pycurl.PROXY: "", pycurl.FRESH_CONNECT: 1, pycurl.FORBID_REUSE: 1}


class _Connection:
    """One transfer at a time, driven by poll() so that a cancel can wake it and descriptors may exceed 1,023."""

    def __init__(self) -> None:
        self._curl: pycurl.Curl | None = None
        self._running = False
        self._size = self._max_body = 0
        self._poll = select.poll()
        self._woken, self._waker = os.pipe()
        self._poll.register(self._woken, select.POLLIN)
        self._multi = pycurl.CurlMulti()
        self._multi.setopt(pycurl.M_SOCKETFUNCTION, self._watch)

    def start(self, options: dict[int, Any], max_body: int, cancel: Cancel, idle_timeout: float) -> Response:
        head: list[bytes] = []
        body: list[bytes] = []
        self._size, self._max_body = 0, max_body

        def receive(data: bytes) -> int:
            """The limit is kept here, since one read of a compressed body can unpack to gigabytes."""
            self._size += len(data)
            if self._size > max_body:
                return 0
            body.append(data)
            return len(data)

        curl = pycurl.Curl()
        for option, value in (options | {pycurl.HEADERFUNCTION: head.append, pycurl.WRITEFUNCTION: receive}).items():
            curl.setopt(option, value)
        self._multi.add_handle(curl)
        self._curl, self._running = curl, True
        self._wait_for(body, cancel, idle_timeout)
        if not body:
            self._raise_failure()
        fields = (line.decode("latin-1").partition(":") for line in head)
        headers = {name.lower(): value.strip() for name, colon, value in fields if colon}
        return Response(curl.getinfo(pycurl.RESPONSE_CODE), headers, self._chunks(body, cancel, idle_timeout))

    def wake(self) -> None:
        os.write(self._waker, b".")

    def finish(self) -> None:
        if self._curl:
            self._multi.remove_handle(self._curl)
            self._curl.close()
            self._curl = None

    def close(self) -> None:
        self._multi.close()
        os.close(self._woken)
        os.close(self._waker)

    def _chunks(self, body: list[bytes], cancel: Cancel, idle_timeout: float) -> Iterator[bytes]:
        while body:
            chunk = b"".join(body)
            body.clear()
            yield chunk
            self._wait_for(body, cancel, idle_timeout)
        self._raise_failure()

    def _wait_for(self, body: list[bytes], cancel: Cancel, idle_timeout: float) -> None:
        deadline = time.monotonic() + idle_timeout
        while self._running and not body:
            cancel.check()
            left = (deadline - time.monotonic()) * 1000
            if left <= 0:
                raise HttpError(f"The server was silent for {idle_timeout:g} s.")
            due = self._multi.timeout()
            ready = [descriptor for descriptor, _ in self._poll.poll(left if due < 0 else min(due, left))]
            if self._woken in ready:
                os.read(self._woken, 64)
                continue
            for descriptor in ready or [pycurl.SOCKET_TIMEOUT]:
                self._running = bool(self._multi.socket_action(descriptor, 0)[1])

    def _raise_failure(self) -> None:
        for _, code, reason in self._multi.info_read()[2]:
            if self._size > self._max_body:
                raise HttpError(f"The response is larger than {self._max_body / (1 << 20):.3g} MiB.", passing=False)
            reached = code not in (
                pycurl.E_COULDNT_CONNECT,
                pycurl.E_COULDNT_RESOLVE_HOST,
                pycurl.E_COULDNT_RESOLVE_PROXY,
            )
            remedy = LASTING_FAULTS.get(code, "")
            raise HttpError(f"{reason.rstrip('.')}.{remedy}", passing=not remedy, reached=reached)

    def _watch(self, what: int, descriptor: int, *_: object) -> None:
        self._poll.register(descriptor, WATCH.get(what, 0))
        if what == pycurl.POLL_REMOVE:
            self._poll.unregister(descriptor)
