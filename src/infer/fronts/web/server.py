"""Serves the page, and joins each of its sockets to a tab."""

import asyncio
import json
import re
import signal
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler

from infer.core.context import Settings
from infer.core.errors import InferError, UsageError
from infer.fronts.web.door import SOCKET_PATH, Door
from infer.fronts.web.files import page_files
from infer.fronts.web.tab import ENDED, FULL, Tab
from infer.fronts.web.terminal import Terminal
from infer.host.conversations.store import new_id
from infer.host.terminal import tell

HEADERS = {
    # xterm.js writes its colours into <style> elements.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
NAME = re.compile(r"\w[\w.-]{0,127}")
LARGEST_SIDE = 1000


def serve(settings: Settings, command: Sequence[str], env: Mapping[str, str]) -> None:
    """Until a signal says stop. Each tab runs `command`, with its conversation's id added."""
    host = settings["web.host"] or "localhost"
    listener = _listen(host, settings["web.port"])
    address, port = listener.getsockname()[:2]
    is_private = ip_address(address).is_loopback
    door = Door(host, port, is_private)
    if not is_private:
        tell(f"{host} is open to other machines, unencrypted: the secret and your chats can be read on the way.")
    shown = socket.gethostname() if ip_address(address).is_unspecified else f"[{host}]" if ":" in host else host
    link = f"http://{shown}:{port}/?token={door.secret}"
    asyncio.run(Server(settings, command, env, door).run(listener, link))


class Server:
    def __init__(self, settings: Settings, command: Sequence[str], env: Mapping[str, str], door: Door) -> None:
        self._settings, self._command, self._env, self._door = settings, command, env, door
        self._files = page_files()
        self._tabs: dict[str, Tab] = {}

    async def run(self, listener: socket.socket, link: str) -> None:
        app = web.Application(middlewares=[self._admit])
        app.add_routes([web.get(SOCKET_PATH, self._join), *(web.get(path, self._file) for path in self._files)])
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        tell("Open this link, and keep it to yourself: it lets anyone act as you. Ctrl-C stops the server.")
        print(link, flush=True)
        await stop.wait()
        await runner.cleanup()
        await asyncio.gather(*(tab.terminal.end() for tab in self._tabs.values()))

    @web.middleware
    async def _admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._door.check(request)
        return await handler(request)

    async def _file(self, request: web.Request) -> web.Response:
        body, kind = self._files[request.path]
        response = web.Response(body=body, content_type=kind, charset="utf-8", headers=HEADERS)
        self._door.give_pass(response)
        return response

    async def _join(self, request: web.Request) -> web.WebSocketResponse:
        try:
            name, conversation = request.query["tab"], request.query.get("conversation") or new_id()
            size = _size(request.query)
        except (KeyError, ValueError):
            raise web.HTTPBadRequest(text="A socket needs tab, rows and cols.") from None
        if not NAME.fullmatch(conversation):
            raise web.HTTPBadRequest(text="That is not a conversation's id.")
        browser = web.WebSocketResponse(heartbeat=20, timeout=1)
        await browser.prepare(request)
        if not (tab := self._tabs.get(name) or self._open(name, conversation, size)):
            await browser.close(code=FULL)
            return browser
        try:
            await tab.attach(browser, size)
            with suppress(OSError, KeyError, TypeError, ValueError):  # the chat has ended, or this is not our page
                await _relay(browser, tab)
        finally:
            tab.detach(browser)
        return browser

    def _open(self, name: str, conversation: str, size: tuple[int, int]) -> Tab | None:
        if len(self._tabs) >= self._settings["web.max_tabs"]:
            return None
        terminal = Terminal([*self._command, f"--session-id={conversation}"], self._env, size)
        tab = self._tabs[name] = Tab(terminal, self._settings["web.session_inactivity_mins"] * 60)
        tab.life.add_done_callback(lambda _: self._tabs.pop(name))
        return tab


async def _relay(browser: web.WebSocketResponse, tab: Tab) -> None:
    """Keys come as bytes, and all else as JSON."""
    async for message in browser:
        match message.data if message.type is not WSMsgType.TEXT else json.loads(message.data):
            case bytes(keys):
                await tab.terminal.write(keys)
            case {"type": "drawn", "bytes": int(count)}:
                tab.drawn(count)
            case {"type": "resize", **size}:
                tab.terminal.resize(_size(size))
            case {"type": "close"}:
                tab.detach(browser)
                await asyncio.shield(tab.terminal.end())
                await browser.close(code=ENDED)


def _size(given: Mapping[Any, Any]) -> tuple[int, int]:
    rows, columns = (min(max(int(given[side]), 2), LARGEST_SIDE) for side in ("rows", "cols"))
    return rows, columns


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UsageError(f"There is no port {port}. Give --port a number up to 65535, or 0 for any free one.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InferError(f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host.") from None
