"""A session with one server. It is made again after a drop, but a request that may have run is never repeated."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import Any, TypeVar

import httpx2
from mcp import Client, MCPError, types

from infer.core.cancel import Cancel
from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.core.version import VERSION
from infer.host.background_loop import BackgroundLoop
from infer.kits.mcp.entries import Entry
from infer.kits.mcp.oauth import SavedLogin
from infer.kits.mcp.server import Unreachable
from infer.kits.mcp.transports import Route

T = TypeVar("T")

PING_SECONDS = 5

# Without a handler, the SDK's tracebacks would land on the user's terminal.
for logger in ("mcp", "client"):
    logging.getLogger(logger).addHandler(logging.NullHandler())


class Connection:
    def __init__(self, ctx: Context, entry: Entry) -> None:
        self._settings, self._name = ctx.settings, entry.name
        self.route = Route(ctx, entry)
        self.login = SavedLogin(ctx, self.route)
        self.auth: httpx2.Auth | None = self.login.provider() if self.login.exists else None
        self.patience: float = self.route.fields.get("startup_timeout") or ctx.settings["mcp.connection_timeout"]
        self.listing: Json = {}
        self._listing_is_stale = True
        self._client: Client | None = None
        self._session: asyncio.Task[None] | None = None
        self._one_at_a_time = asyncio.Lock()  # a busy server would miss its ping, and be taken for dead
        self._loop = BackgroundLoop()

    @property
    def is_open(self) -> bool:
        return self._client is not None

    def ask(self, request: Callable[[Client], Awaitable[T]], cancel: Cancel) -> T:
        return self._loop.call(self._ask(request), cancel)

    def close(self) -> None:
        self._loop.close()

    async def _ask(self, request: Callable[[Client], Awaitable[T]]) -> T:
        seconds = self.route.fields.get("timeout") or self._settings["mcp.timeout"]
        async with self._one_at_a_time:
            client = await self._live_client() or await self._connect()
            try:
                async with asyncio.timeout(seconds):
                    answer = await request(client)
            except TimeoutError:
                raise ToolError(f"{self._name} gave no answer in {seconds:g} s. The call may have run.") from None
            except MCPError as error:
                if error.code != types.CONNECTION_CLOSED:
                    raise ToolError(f"{self._name}: {error}") from None
                raise ToolError(f"The connection to {self._name} was lost. The call may have run.") from None
            with suppress(MCPError, TimeoutError):  # the answer matters more
                await self._list(client)
            return answer

    async def _live_client(self) -> Client | None:
        """Asking first is the only way to tell a drop before a call from one during it."""
        if client := self._client:
            try:
                await asyncio.wait_for(client.session.send_ping(), PING_SECONDS)
            except Exception as error:
                return client if isinstance(error, MCPError) and error.code == types.METHOD_NOT_FOUND else None
        return client

    async def _connect(self) -> Client:
        if self._session:
            self._session.cancel()
            await asyncio.wait([self._session])
        ready: asyncio.Future[Client] = asyncio.Future()
        self._session = asyncio.create_task(self._hold_session(ready))
        self._listing_is_stale = True
        try:
            client = await asyncio.wait_for(ready, self.patience)
            await self._list(client)
        except Exception as error:
            self._session.cancel()
            raise Unreachable(self._explained(error)) from None
        return client

    async def _hold_session(self, ready: "asyncio.Future[Client]") -> None:
        """The SDK wants a session to end in the task that began it."""
        try:
            async with AsyncExitStack() as stack:
                if self.route.is_container and self.route.url:
                    await stack.enter_async_context(self.route.container())
                self._client = await self._first_that_answers(stack)
                ready.set_result(self._client)
                await asyncio.Future()
        except Exception as error:
            if not ready.done():
                ready.set_exception(error)
        finally:
            self._client = None

    async def _first_that_answers(self, stack: AsyncExitStack) -> Client:
        failures = []
        about = types.Implementation(name="infer", version=VERSION)
        for kind in self.route.kinds():
            try:
                transport = await self.route.transport(kind, self.auth, stack)
                client = Client(transport, client_info=about, message_handler=self._notice, cache=None)
                return await stack.enter_async_context(client)
            except Exception as error:
                failures.append(error)
                if self.route.status == httpx2.codes.UNAUTHORIZED:
                    break
        raise failures[0]

    async def _notice(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification | types.PromptListChangedNotification):
            self._listing_is_stale = True

    async def _list(self, client: Client) -> None:
        if self._listing_is_stale:
            offers = client.server_capabilities
            async with asyncio.timeout(self._settings["mcp.discovery_timeout"]):
                tools = await every_page(client.list_tools, "tools") if offers.tools else []
                prompts = await every_page(client.list_prompts, "prompts") if offers.prompts else []
            self.listing = {"tools": tools, "prompts": prompts, "resources": bool(offers.resources)}
            self._listing_is_stale = False

    def _explained(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, Unreachable):
            return str(error)
        if self.route.status == httpx2.codes.UNAUTHORIZED:
            return f"it wants a login. Run `infer mcp login {self._name}`, or check its headers."
        if isinstance(error, FileNotFoundError):
            return f"{error.filename} was not found. Install it, or correct the entry."
        cause = "no answer in time" if isinstance(error, TimeoutError) else str(error) or type(error).__name__
        if self.route.status >= httpx2.codes.BAD_REQUEST:
            cause = f"HTTP {self.route.status}"
        remedy = "Check its URL, and that it is running." if self.route.url else f"See {self.route.log}."
        return f"{cause.splitlines()[0].rstrip('.'):.200}. {remedy}"


async def every_page(method: Callable[..., Awaitable[Any]], field: str) -> list[Json]:
    """The items of a listing, as plain data. A server that lacks the method has none."""
    items: list[Json] = []
    cursor = None
    while True:
        try:
            page = await method(cursor=cursor)
        except MCPError as error:
            if error.code == types.METHOD_NOT_FOUND:
                return items
            raise
        items += (item.model_dump(mode="json", by_alias=True, exclude_none=True) for item in getattr(page, field))
        if not (cursor := page.next_cursor):
            return items
