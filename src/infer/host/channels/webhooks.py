"""The small server to which a messenger posts. It speaks plain HTTP: a proxy in front of it does TLS."""

import hmac
import logging
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from infer.core.errors import InferError

MAX_BODY = 3 << 20  # the most that Meta posts; Telegram's updates are far smaller
log = logging.getLogger("infer.daemon")


class Visit(NamedTuple):
    method: str
    query: dict[str, str]
    headers: Message
    body: bytes


class Refused(Exception):
    def __init__(self, status: HTTPStatus) -> None:
        self.status = status


def check_secret(given: str | None, expected: str) -> None:
    if not hmac.compare_digest((given or "").encode(errors="replace"), expected.encode()):
        raise Refused(HTTPStatus.FORBIDDEN)


@contextmanager
def serving(address: str, answer: Callable[[Visit], str]) -> Iterator[None]:
    """Any path is served. If `answer` fails the status is 500, and so the messenger tries again."""
    host, _, port = address.rpartition(":")
    try:
        server = _Server((host.strip("[]"), int(port)), answer)
    except (OSError, ValueError, OverflowError) as error:
        raise InferError(
            f"Cannot listen on {address}: {error}. Set the channel's `listen` to a free HOST:PORT."
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, name="webhook", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


class _Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 128

    def __init__(self, address: tuple[str, int], answer: Callable[[Visit], str]) -> None:
        self.address_family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        self.answer = answer
        super().__init__(address, _Handler)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A visitor who hangs up is not worth a traceback."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def do_POST(self) -> None:
        try:
            status, text = HTTPStatus.OK, self.server.answer(self._visit())
        except Refused as refusal:
            status, text = refusal.status, ""
        except Exception as error:
            log.warning("A webhook's message was not taken, and will come again: %s", type(error).__name__)
            status, text = HTTPStatus.INTERNAL_SERVER_ERROR, ""
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body := text.encode())))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST  # noqa: N815

    def log_message(self, *_: Any) -> None:
        """Paths and queries hold secrets."""

    def _visit(self) -> Visit:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or "Transfer-Encoding" in self.headers:
            raise Refused(HTTPStatus.LENGTH_REQUIRED)
        if int(length) > MAX_BODY:
            raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        return Visit(
            self.command, dict(parse_qsl(urlsplit(self.path).query)), self.headers, self.rfile.read(int(length))
        )
