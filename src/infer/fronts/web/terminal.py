"""A program on a pseudo-terminal. If this process dies, the terminal hangs up on it."""

import asyncio
import os
import signal
import termios
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from subprocess import Popen, TimeoutExpired

GRACE_SECONDS = 12  # longer than a chat waits for its turn to stop


class Terminal:
    def __init__(self, command: Sequence[str], env: Mapping[str, str], size: tuple[int, int]) -> None:
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, size)
        self._process = Popen(command, env=env, stdin=slave, preexec_fn=_take_terminal)
        os.close(slave)
        os.set_blocking(self._master, False)
        self._loop = asyncio.get_running_loop()
        self._writing = asyncio.Lock()

    async def read(self) -> bytes:
        """Empty once the program has ended."""
        while True:
            await self._ready(self._loop.add_reader, self._loop.remove_reader)
            try:
                return os.read(self._master, 1 << 16)
            except BlockingIOError:
                continue
            except OSError:
                return b""

    async def write(self, keys: bytes) -> None:
        async with self._writing:
            while keys:
                await self._ready(self._loop.add_writer, self._loop.remove_writer)
                with suppress(BlockingIOError):
                    keys = keys[os.write(self._master, keys) :]

    def resize(self, size: tuple[int, int]) -> None:
        """Rows and columns. The program is told even if they are the same, which makes a chat draw itself again."""
        termios.tcsetwinsize(self._master, size)
        self._process.send_signal(signal.SIGWINCH)

    async def end(self) -> None:
        self._process.terminate()
        try:
            await asyncio.to_thread(self._process.wait, GRACE_SECONDS)
        except TimeoutExpired:
            self._process.kill()
            await asyncio.to_thread(self._process.wait)

    def close(self) -> None:
        os.close(self._master)

    async def _ready(self, watch: Callable[..., object], unwatch: Callable[[int], object]) -> None:
        ready = asyncio.Event()
        watch(self._master, ready.set)
        try:
            await ready.wait()
        finally:
            unwatch(self._master)


def _take_terminal() -> None:
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # nohup's choice would be inherited
    os.login_tty(0)
