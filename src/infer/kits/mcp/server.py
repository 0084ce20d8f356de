"""One configured server: its kit, and the connection that is made on first use."""

import threading
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from infer.core.cancel import Cancel
from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.kits import Kit
from infer.core.messages import Json
from infer.core.tools import Tool
from infer.host.tools.settings import tool_switch
from infer.kits.mcp.entries import Entry
from infer.kits.mcp.listing import SavedListing, safe_name

if TYPE_CHECKING:
    from mcp import Client

    from infer.kits.mcp.connection import Connection

T = TypeVar("T")

KIT_PREFIX = "mcp:"


class Unreachable(ToolError):
    """No connection could be made, so nothing was asked of the server."""


class Server:
    def __init__(self, ctx: Context, entry: Entry) -> None:
        self.ctx, self.entry, self.name = ctx, entry, entry.name
        self.kit_name, self.stem = KIT_PREFIX + entry.name, safe_name(entry.name) + "__"
        self.failure = ""  # while it is set, no new attempt is made: each could take the whole timeout
        self._connection: Connection | None = None
        self._connecting = threading.Lock()
        self._open = partial(self.tools)  # renewed with the listing, so that the toolbox opens the kit again

    @cached_property
    def saved(self) -> SavedListing:
        return SavedListing(self.ctx, self.entry)

    @property
    def is_connected(self) -> bool:
        return bool(self._connection and self._connection.is_open)

    def kit(self, *, resident: bool) -> Kit:
        names = self.saved.names
        examples = ", ".join(name.removeprefix(self.stem) for name in (names or ())[:5])
        summary = self.entry.fields.get("description") or f"the MCP server {self.name}"
        summary = " ".join(f"{summary!s:.200} {examples and f'({examples}, ...)'}".split())
        prefix = self.stem if names is None else ""
        return Kit(self.kit_name, names or (), self._open, summary, resident, prefix)

    def tools(self) -> list[Tool]:
        from infer.kits.mcp.tools import tools_in

        settings = self.ctx.settings
        listed = tools_in(self, self.saved.read() or self.connect())
        return [tool for tool in listed if tool_switch(settings, tool.name, "enabled") is not False]

    def connect(self) -> Json:
        """Its listing as it is now."""
        self.ask(_nothing, self.ctx.cancel)
        return self.saved.read() or {}

    def ask(self, request: "Callable[[Client], Awaitable[T]]", cancel: Cancel) -> T:
        from infer.kits.mcp.tools import tools_in

        if self.failure:
            raise Unreachable(self.failure)
        try:
            connection = self.connection()
            answer = connection.ask(request, cancel)
        except Unreachable as error:
            self.failure = f"The MCP server {self.name} is not available: {error}"
            self.ctx.notify(self.failure)
            raise Unreachable(self.failure) from None
        if connection.listing != self.saved.read():
            self.saved.write(tuple(tool.name for tool in tools_in(self, connection.listing)), connection.listing)
            self._open = partial(self.tools)
        return answer

    def connection(self) -> "Connection":
        from infer.host import extras

        if not extras.is_installed("mcp"):
            raise Unreachable(f"it needs the mcp extra: {extras.install_command('mcp')}.")
        from infer.kits.mcp.connection import Connection

        with self._connecting:
            self._connection = self._connection or Connection(self.ctx, self.entry)
            return self._connection

    def close(self) -> None:
        connection, self._connection, self.failure = self._connection, None, ""
        if connection:
            connection.close()


async def _nothing(client: "Client") -> None:
    """A request that only makes the connection."""
