"""Who gets in. Whoever reaches a chat can run commands as its user."""

import secrets
import socket
from ipaddress import ip_address

from aiohttp import web

SOCKET_PATH = "/socket"


class Door:
    """The secret opens everything. The cookie opens only the page, as browsers send it to every port of a host."""

    def __init__(self, host: str, port: int, is_private: bool) -> None:
        self.secret, self._pass = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self._cookie = f"infer-{port}"
        self._is_private = is_private
        machine = socket.gethostname().lower()
        self._names = {"localhost", host.lower(), *(() if is_private else (machine, f"{machine}.local"))}

    def check(self, request: web.Request) -> None:
        host, is_socket = request.headers.get("Host", ""), request.path == SOCKET_PATH
        if not self._is_own(host):
            raise web.HTTPForbidden(text="infer does not answer to this name. Use its address, or give it --host NAME.")
        origin = request.headers.get("Origin")
        if (origin or is_socket) and origin not in (f"http://{host}", f"https://{host}"):
            raise web.HTTPForbidden(text="Only infer's own page may connect.")
        has_pass = not is_socket and _matches(request.cookies.get(self._cookie, ""), self._pass)
        if not (has_pass or _matches(request.query.get("token", ""), self.secret)):
            raise web.HTTPForbidden(text="Open the link that `infer chat --web` printed. It is new at each start.")

    def give_pass(self, response: web.Response) -> None:
        response.set_cookie(self._cookie, self._pass, httponly=True, samesite="Strict")

    def _is_own(self, host: str) -> bool:
        """A stranger can point a name of theirs at this machine, but not an address."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        try:
            return name.lower() in self._names or ip_address(name).is_loopback or not self._is_private
        except ValueError:
            return False


def _matches(given: str, wanted: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, wanted)
