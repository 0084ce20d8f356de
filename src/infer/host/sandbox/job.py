"""One command, from its start until the last process that it began lets go of its output."""

import os
import select
import threading
import time
from collections.abc import Callable, Mapping

from infer.host.sandbox.output import Output
from infer.host.sandbox.sandbox import Sandbox

CHUNK = 2**16
KILLED = 137
GRACE_SECONDS = 2
GLANCE_SECONDS = 0.1


class Job:
    def __init__(self, command: str, sandbox: Sandbox, env: Mapping[str, str], output: Output) -> None:
        self.command = command
        self.output = output
        self.status: int | None = None
        self.timed_out = False
        self.is_released = False  # any thread may set this, to end `attend`
        self._stopped = False
        self._sandbox = sandbox
        self._pipe, inlet = os.pipe()
        self._pipe_is_open = True
        try:
            self._serial, self._channel = sandbox.run(command, env, inlet)
        except BaseException:
            os.close(self._pipe)
            raise
        finally:
            os.close(inlet)
        self._poll = select.poll()
        self._poll.register(self._pipe, select.POLLIN)
        self._poll.register(self._channel, select.POLLIN)

    @property
    def state(self) -> str:
        return "running" if self.status is None else "stopped" if self._stopped else "finished"

    def stop(self) -> None:
        """End the command and all that it started."""
        self._stopped = True
        self._sandbox.stop(self._serial)

    def attend(self, seconds: float, on_output: Callable[[str], None] | None = None) -> bool:
        """As `wait`, unless the job is released while it runs. Then it needs another `wait`, and this is False.

        `on_output` gets the last lines at each glance that finds them changed, so never for a quick command.
        """
        deadline, shown = time.monotonic() + seconds, ""
        try:
            while (left := deadline - time.monotonic()) > 0 and not self._collect(min(left, GLANCE_SECONDS)):
                if self.is_released:
                    return False
                if on_output and (lines := self.output.last_lines()) != shown:
                    on_output(shown := lines)
        except BaseException:
            self._end()
            self._let_go()
            raise
        self.wait(0)
        return True

    def wait(self, seconds: float | None) -> None:
        """Collect output until the shell exits, which may be long before the pipe closes."""
        try:
            if not self._collect(seconds):
                self.timed_out = True
                self._end()
        except BaseException:
            self._end()
            raise
        finally:
            self._let_go()

    def _end(self) -> None:
        self.stop()
        if not self._collect(GRACE_SECONDS):
            self.status = KILLED

    def _collect(self, seconds: float | None) -> bool:
        deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
        while self.status is None and (left := deadline - time.monotonic()) > 0:
            for descriptor, _ in self._poll.poll(min(left, 3600) * 1000):
                if descriptor == self._pipe:
                    self._read()
                else:
                    self._take_status()
        return self.status is not None

    def _read(self) -> None:
        if data := os.read(self._pipe, CHUNK):
            self.output.add(data)
        else:
            self._pipe_is_open = False
            self._poll.unregister(self._pipe)

    def _take_status(self) -> None:
        try:
            status, inhabited = map(int, self._channel.recv(64).split())
        except (OSError, ValueError):  # the sandbox itself has ended
            self._sandbox.close()
            self.status = KILLED
        else:
            self._sandbox.inhabited = bool(inhabited)
            self.status = status

    def _let_go(self) -> None:
        self._poll.unregister(self._channel)
        self._channel.close()
        for _ in range(16):  # what a pipe can hold; a server may write for ever
            if self._pipe_is_open and self._poll.poll(0):
                self._read()
        if self._pipe_is_open:
            threading.Thread(target=self._drain, daemon=True).start()
        else:
            os.close(self._pipe)

    def _drain(self) -> None:
        """A server whose output nobody read would block, or die of SIGPIPE."""
        while self._pipe_is_open:
            self._read()
        os.close(self._pipe)
