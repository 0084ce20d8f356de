"""A real CalDAV and CardDAV server on loopback, with an account for each test."""

import json
import sys
from base64 import b64encode
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from socket import create_connection
from urllib.parse import quote
from uuid import uuid4

import pytest

from support.command import write
from support.servers import free_port, serving

PASSWORD = "correct-hørse"
ZONE = "Europe/Prague"
KINDS = {"calendar": "urn:ietf:params:xml:ns:caldav", "addressbook": "urn:ietf:params:xml:ns:carddav"}


@pytest.fixture(scope="session")
def radicale(tmp_path_factory):
    with running_radicale(tmp_path_factory.mktemp("radicale")) as server:
        yield server


@contextmanager
def running_radicale(folder):
    """Its folder and its port."""
    port = free_port()
    options = {
        "config": "",
        "server-hosts": f"127.0.0.1:{port}",
        "storage-filesystem-folder": folder,
        "auth-type": "htpasswd",
        "auth-htpasswd-filename": write(folder / "users", ""),
        "auth-htpasswd-encryption": "plain",
        "auth-delay": 0,
    }
    arguments = [word for name, value in options.items() for word in (f"--{name}", str(value))]

    def is_ready():
        with suppress(OSError), create_connection(("127.0.0.1", port)):
            return True

    with serving([sys.executable, "-m", "radicale", *arguments], is_ready, env={"LANG": "C.UTF-8"}) as server:
        yield folder, port
        server.kill()


class Account:
    """A user with the calendar Work and the address book Friends."""

    def __init__(self, infer, folder, port):
        self.infer, self.port, self.name = infer, port, f"u{uuid4().hex[:8]}"
        with (folder / "users").open("a", encoding="utf-8") as users:
            users.write(f"{self.name}:{PASSWORD}\n")
        self.make("calendar", "Work")
        self.make("addressbook", "Friends")
        self.configure()

    def configure(self, **changes):
        account = {"server": f"http://127.0.0.1:{self.port}", "username": self.name, "password": PASSWORD}
        account |= {"writable": True} | changes
        self.infer.configure({"al": {"timezone": ZONE, "calendar": account, "contacts": account}}, "users.yaml")

    def request(self, method, path, body=""):
        login = b64encode(f"{self.name}:{PASSWORD}".encode()).decode()
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request(method, quote(path), body.encode(), {"Authorization": f"Basic {login}"})
        with connection.getresponse() as response:
            assert response.status < 300, (response.status, response.read())
            return response.read().decode()

    def make(self, kind, name):
        kinds = f'<resourcetype><collection/><{kind} xmlns="{KINDS[kind]}"/></resourcetype>'
        body = f'<mkcol xmlns="DAV:"><set><prop>{kinds}<displayname>{name}</displayname></prop></set></mkcol>'
        self.request("MKCOL", f"/{self.name}/{name.lower()}/", body)

    def put(self, name, text):
        path = f"/{self.name}/{'work' if name.endswith('.ics') else 'friends'}/{name}"
        self.request("PUT", path, text)
        return path

    def stored(self, path):
        """The file's lines, unfolded."""
        return self.request("GET", path).replace("\r\n ", "").split("\r\n")

    def run(self, tool, /, status=0, **arguments):
        done = self.infer("tools", "execute", tool, json.dumps(arguments), status=status)
        return done.stdout + done.stderr


@pytest.fixture
def account(radicale, infer):
    return Account(infer, *radicale)


def ics(*events, head=""):
    """An event is its lines. Those of one file share a UID unless they bring their own."""
    uid = f"UID:{uuid4()}\n"
    body = "".join(f"BEGIN:VEVENT\n{uid * ('UID:' not in each)}{each.strip()}\nEND:VEVENT\n" for each in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:tests\n{head}{body}END:VCALENDAR\n".replace("\n", "\r\n")
