"""One IMAP connection over verified TLS, opened when needed and kept for the next call."""

import socket
import ssl
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from imaplib import IMAP4
from typing import TypeVar
from urllib.parse import urlsplit

from imap_tools.errors import MailboxLoginError, UnexpectedCommandStatusError
from imap_tools.mailbox import BaseMailBox, MailBox, MailBoxStartTls

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.host.http.tls import distrust, tls_context
from infer.host.users.accounts import Accounts

T = TypeVar("T")

TLS_PORT, STARTTLS_PORT = 993, 143
LOST = (OSError, IMAP4.abort)


class Connection:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._account = ctx.use(Accounts)["imap"]
        if not self._account.get("enabled", True):
            raise ToolError("The imap account is switched off. Set imap.enabled to true in ~/.infer/users.yaml.")
        self._host, self._port = _address(str(self._account.get("server") or ""))
        self._open: BaseMailBox | None = None
        self._lock = threading.Lock()

    def run(self, work: Callable[[BaseMailBox], T]) -> T:
        """`work` only reads, so it is safe to repeat where the server has dropped a connection that lay idle."""
        with self._lock:
            try:
                if self._open:
                    with suppress(ConnectionError, ssl.SSLError, IMAP4.abort):
                        return self._attempt(self._open, work)
                self._open = self._connect()
                return self._attempt(self._open, work)
            except (OSError, IMAP4.error, UnexpectedCommandStatusError) as error:
                raise ToolError(self._explain(error)) from error

    def close(self) -> None:
        if self._open:
            with suppress(OSError):
                self._open.client.shutdown()
        self._open = None

    def _attempt(self, server: BaseMailBox, work: Callable[[BaseMailBox], T]) -> T:
        try:
            with self._ctx.cancel.on(lambda: _hang_up(server)):
                return work(server)
        except ToolError:
            raise
        except BaseException:
            self.close()  # a reply may be half read
            self._ctx.cancel.check()
            raise

    def _connect(self) -> BaseMailBox:
        """On a thread, since nothing can interrupt a name look-up or a handshake."""
        password = self._ctx.use(Accounts).secret("imap")
        outcome: Future[BaseMailBox] = Future()
        ended = threading.Event()

        def connect() -> None:
            try:
                outcome.set_result(self._log_in(str(self._account.get("username") or ""), password))
            except Exception as error:
                outcome.set_exception(error)
            ended.set()

        with self._ctx.cancel.on(ended.set):
            threading.Thread(target=connect, daemon=True).start()
            ended.wait()
        self._ctx.cancel.check()
        return outcome.result()

    def _log_in(self, username: str, password: str) -> BaseMailBox:
        if not (username and password):
            raise ToolError("The imap account in ~/.infer/users.yaml needs a username and a password.")
        kind = MailBoxStartTls if self._account.get("starttls", self._port == STARTTLS_PORT) else MailBox
        timeout = self._ctx.settings["mail.timeout"]
        server = kind(self._host, self._port, timeout=timeout, ssl_context=tls_context(self._ctx.settings))
        is_plain = (username + password).isascii() and (username + password).isprintable()
        try:
            return (server.login if is_plain else server.login_utf8)(username, password, initial_folder=None)
        except LOST:
            raise
        except (MailboxLoginError, IMAP4.error) as error:
            remedy = "Check imap.username and imap.password; many providers want an app password."
            raise ToolError(f"{self._host} refused the login of {username}. {remedy}") from error

    def _explain(self, error: Exception) -> str:
        server = f"the mail server {self._host}:{self._port}"
        if isinstance(error, ssl.SSLCertVerificationError):
            return distrust(server, error)
        if isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER":
            return f"There is no TLS at {server}. Use port {TLS_PORT}, or set imap.starttls to true."
        if isinstance(error, TimeoutError):
            return f"No answer came from {server} in time. Try again, or raise mail.timeout."
        if isinstance(error, LOST):
            return f"The connection to {server} failed: {error}. Check imap.server, or try again."
        return f"The request was refused by {server}: {error}"


def _address(server: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit("//" + server.strip().removeprefix("imaps://"))
        if parts.hostname and not parts.path.strip("/"):
            return parts.hostname.encode("idna").decode(), parts.port or TLS_PORT
    raise ToolError(f"imap.server in ~/.infer/users.yaml must be like imap.example.com:993, not {server!r}.")


def _hang_up(server: BaseMailBox) -> None:
    with suppress(OSError):
        socket.socket.shutdown(server.client.sock, socket.SHUT_RDWR)  # SSLSocket's own is not safe across threads
