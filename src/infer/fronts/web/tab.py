"""One tab's chat, which outlives the sockets that show it."""

import asyncio
import re
from contextlib import suppress

from aiohttp import web

from infer.fronts.web.terminal import Terminal

ENDED, TAKEN_OVER, FULL = 4000, 4001, 4002  # why a socket was closed, as page/tab.js knows them
WINDOW = 256 << 10  # bytes that a browser may have yet to draw
MODE = re.compile(rb"\x1b\[\?(\d+)[hl]")
STATE = re.compile(rb"\x1b\]7770;(working|idle);")  # written by inside.py


class Tab:
    def __init__(self, terminal: Terminal, idle_seconds: float) -> None:
        self.terminal = terminal
        self._idle_seconds = idle_seconds
        self._browser: web.WebSocketResponse | None = None
        self._undrawn = 0
        self._has_room = asyncio.Event()
        self._modes: dict[bytes, bytes] = {}  # the mouse, the alternate screen: a program sets them only once
        self._tail = b""
        self._is_working = False
        self._countdown: asyncio.Task[None] | None = None
        self.life = asyncio.create_task(self._live())

    async def attach(self, browser: web.WebSocketResponse, size: tuple[int, int]) -> None:
        earlier, self._browser = self._browser, browser
        self.drawn(self._undrawn)
        self._count_down()
        await self._send(b"".join(self._modes.values()))
        self.terminal.resize(size)
        if earlier is not None:
            await earlier.close(code=TAKEN_OVER, drain=False)

    def detach(self, browser: web.WebSocketResponse) -> None:
        if self._browser is browser:
            self._browser = None
            self.drawn(self._undrawn)
            self._count_down()

    def drawn(self, count: int) -> None:
        self._undrawn = max(self._undrawn - count, 0)
        self._has_room.set()

    async def _live(self) -> None:
        while output := await self.terminal.read():
            self._note(output)
            await self._send(output)
            while self._undrawn > WINDOW:
                self._has_room.clear()
                await self._has_room.wait()
        await self.terminal.end()
        if self._browser is not None:
            await self._browser.close(code=ENDED)
        self.terminal.close()

    async def _send(self, output: bytes) -> None:
        if self._browser is not None:
            self._undrawn += len(output)
            with suppress(ConnectionError):
                await self._browser.send_bytes(output)

    def _note(self, output: bytes) -> None:
        text = self._tail + output
        self._tail = text[-16:]  # a sequence may be split between two reads
        self._modes |= {found[1]: found[0] for found in MODE.finditer(text)}
        if (states := STATE.findall(text)) and self._is_working != (states[-1] == b"working"):
            self._is_working = not self._is_working
            self._count_down()

    def _count_down(self) -> None:
        """It runs only while the chat has neither a browser nor work."""
        if self._countdown:
            self._countdown.cancel()
        if self._idle_seconds > 0 and self._browser is None and not self._is_working:
            self._countdown = asyncio.create_task(self._end_later())

    async def _end_later(self) -> None:
        await asyncio.sleep(self._idle_seconds)
        await asyncio.shield(self.terminal.end())
