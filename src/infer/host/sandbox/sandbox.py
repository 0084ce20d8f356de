"""One long-lived sandbox, as seen from outside: the far end of its socket is `inside.supervisor`."""

import _socket
import itertools
import marshal
import os
import stat
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress

from infer.host.sandbox.boundary import Boundary
from infer.host.sandbox.launch import Backend

IMPORT_ROOT = os.path.dirname(__file__)
SUPERVISOR = "import sys; sys.path.append(sys.argv[1]); from inside import supervisor; supervisor.main()"
READY, RUN, STOP = b"\0", b"r", b"s"
START_SECONDS = 20
MOUNT_POINT = stat.S_IFREG | 0o444


class Sandbox:
    def __init__(self, backend: Backend, boundary: Boundary, *, network: bool) -> None:
        """Returns as soon as the process exists."""
        self.backend = backend
        self.inhabited = False  # whether anything that a command started may still be running
        self.closed = False
        self._serials = itertools.count(1)
        self._ready = False
        launch = backend.launch(boundary, network)
        self.env, self._sockets = launch.env, launch.sockets

        command = [*launch.wrapper, os.path.realpath(sys.executable), "-I", "-S", "-c", SUPERVISOR, IMPORT_ROOT]
        self._control, far = _socket.socketpair()
        try:
            end = far.fileno()
            self._process = subprocess.Popen(  # not os.posix_spawn, whose `setsid` conda's Python lacks
                command, stdin=end, stdout=end, stderr=end, env={"LC_ALL": "C"}, start_new_session=True
            )
        finally:
            far.close()
        with suppress(OSError):  # if it has failed already, `wait_until_ready` gets the reason
            _send(self._control, (boundary.workspace, launch.confinement))

    def wait_until_ready(self) -> str:
        """Why the sandbox did not start, or ""."""
        if self._ready:
            return ""
        said = b""
        self._control.settimeout(START_SECONDS)
        with suppress(OSError):
            while not said.endswith(READY) and (more := self._control.recv(4096)):
                said += more
        self._control.settimeout(None)
        self._ready = said.endswith(READY)
        self._remove_mount_points()
        return "" if self._ready else said.decode(errors="replace").strip().rpartition("\n")[2] or "it did not start"

    def lost_a_socket(self, failure: str) -> bool:
        """Whether it failed only because a server ended while its socket was about to be covered."""
        return any(path in failure and not os.path.lexists(path) for path in self._sockets)

    def has_ended(self) -> bool:
        if not self._ready or self.closed:
            return self.closed
        try:
            self._control.recv(4096, _socket.MSG_DONTWAIT)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
        return True

    def run(self, command: str, env: Mapping[str, str], output: int) -> tuple[int, _socket.socket]:
        """The command's serial number, and the socket on which its end is reported."""
        serial = next(self._serials)
        near, far = _socket.socketpair()
        descriptors = b"".join(number.to_bytes(4, sys.byteorder) for number in (far.fileno(), output))
        self.inhabited = True
        try:
            self._control.sendmsg([RUN + serial.to_bytes(4)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
        finally:
            far.close()
        _send(near, (command.encode(errors="replace"), env))
        return serial, near

    def stop(self, serial: int) -> None:
        with suppress(OSError):
            self._control.send(STOP + serial.to_bytes(4))

    def close(self, *, wait: bool = False) -> None:
        """The supervisor ends everything when its socket closes, so the same happens if infer is killed."""
        if self.closed:
            return
        self.closed = True
        self._control.close()
        self._remove_mount_points()
        reaper = threading.Thread(target=self._process.wait, daemon=True)
        reaper.start()
        reaper.join(START_SECONDS if wait else 0)

    def _remove_mount_points(self) -> None:
        """Where such a socket lay in a writable folder, bubblewrap has made an empty file to mount on."""
        for path in self._sockets:
            with suppress(OSError):
                if (status := os.lstat(path)).st_mode == MOUNT_POINT and not status.st_size:
                    os.unlink(path)


def _send(channel: _socket.socket, value: tuple[object, ...]) -> None:
    data = marshal.dumps(value)  # type: ignore[arg-type]
    channel.sendall(len(data).to_bytes(4) + data)
