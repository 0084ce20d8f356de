"""Home Assistant's WebSocket API."""

import json
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from typing import TYPE_CHECKING, Any

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.host import extras
from infer.host.http import CONNECT_SECONDS, MAX_BODY
from infer.host.http.tls import distrust, tls_context
from infer.kits.home.server import Server, server_of

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection


class Connection:
    def __init__(self, websocket: "ClientConnection", server: Server) -> None:
        self.changed: dict[str, Json] = {}  # the latest state of each entity that has changed since `watch`
        self.pending = ""  # what the user must know if the connection is lost now
        self._websocket, self._server, self._ids = websocket, server, count(1)

    def log_in(self) -> None:
        self.receive(self._deadline())
        self._websocket.send(json.dumps({"type": "auth", "access_token": self._server.token}))
        if self.receive(self._deadline()).get("type") != "auth_ok":
            raise ToolError("Home Assistant refused the token. Make a new one in its Profile > Security.")

    def ask(self, command: str, **fields: Any) -> Any:
        number, deadline = next(self._ids), self._deadline()
        self._websocket.send(json.dumps({"id": number, "type": command, **fields}))
        while (reply := self.receive(deadline)).get("id") != number:
            pass
        if not reply["success"]:
            raise ToolError(f"Home Assistant says: {reply['error']['message']}")
        return reply["result"]

    def watch(self) -> None:
        self.ask("subscribe_events", event_type="state_changed")

    def receive(self, deadline: float) -> Json:
        if (seconds := deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        message: Json = json.loads(self._websocket.recv(seconds))
        if message.get("type") == "event" and (state := message["event"]["data"]["new_state"]):
            self.changed[state["entity_id"]] = state
        return message

    def _deadline(self) -> float:
        return time.monotonic() + self._server.seconds


@contextmanager
def connected(ctx: Context) -> Iterator[Connection]:
    extras.require("home", "Home Assistant")
    from websockets.exceptions import WebSocketException

    server, connection = server_of(ctx), None
    try:
        with ExitStack() as stack:
            connection = Connection(_open(ctx, server, stack), server)
            connection.log_in()
            yield connection
    except ssl.SSLCertVerificationError as error:
        raise ToolError(distrust(server.url, error)) from None
    except (OSError, ValueError, WebSocketException) as error:
        ctx.cancel.check()
        remedy = (connection and connection.pending) or "Check homeassistant.url, and that it is running."
        raise ToolError(f"No answer from Home Assistant at {server.url}: {error}. {remedy}") from None


def _open(ctx: Context, server: Server, stack: ExitStack) -> "ClientConnection":
    """With a socket of ours a cancel can end any wait, and no redirect can lead the token elsewhere."""
    from websockets.sync.client import connect

    plain = stack.enter_context(socket.create_connection(server.address, min(server.seconds, CONNECT_SECONDS)))
    twin = stack.enter_context(plain.dup())  # TLS takes the descriptor away from `plain`

    def hang_up() -> None:
        with suppress(OSError):
            twin.shutdown(socket.SHUT_RDWR)

    stack.enter_context(ctx.cancel.on(hang_up))
    url = f"ws{server.url[len('http') :]}/api/websocket"
    tls = tls_context(ctx.settings) if url.lower().startswith("wss") else None
    plain.settimeout(None)
    return stack.enter_context(
        connect(
            url, sock=plain, ssl=tls, compression=None, open_timeout=server.seconds, close_timeout=1, max_size=MAX_BODY
        )
    )
