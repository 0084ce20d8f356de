"""Fixtures for mail, and a relay that can fail between infer and Dovecot."""

import select
import socket
import socketserver
import ssl
import threading
from contextlib import suppress

import pytest

from support.dovecot import running_dovecot


@pytest.fixture(scope="session")
def dovecot():
    with running_dovecot() as server:
        yield server


@pytest.fixture
def inbox(dovecot, infer):
    account = dovecot.account()
    infer.env |= dovecot.env
    sign_in(infer, account.details)
    return account


@pytest.fixture
def relay(dovecot, inbox, infer):
    with Relay(dovecot) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        sign_in(infer, inbox.details | {"server": f"127.0.0.1:{server.server_address[1]}"})
        yield server
        server.shutdown()


def sign_in(infer, imap, **details):
    infer.configure({"alice": {"timezone": "Europe/Prague", "imap": imap, **details}}, "users.yaml")


def answers(infer, model, *steps, **options):
    model.play(*steps)
    infer("check my mail", **options)
    return model.results


class Relay(socketserver.ThreadingTCPServer):
    """At a command that holds `breaks_at`, it sends half an answer, then hangs up or, with `stalls`, falls silent."""

    daemon_threads = True

    def __init__(self, dovecot):
        super().__init__(("127.0.0.1", 0), None)
        self.dovecot, self.breaks_at, self.stalls, self.times = dovecot, b"FETCH", False, 99
        self.broke = threading.Event()

    def finish_request(self, request, client_address):
        serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.dovecot.certificate.configure_cert(serving)
        behind = socket.create_connection(("127.0.0.1", self.dovecot.starttls_port))
        with suppress(OSError), behind, serving.wrap_socket(request, server_side=True) as client:
            while data := (source := select.select([client, behind], [], [])[0][0]).recv(1 << 16):
                (behind if source is client else client).sendall(data)
                if source is client and self.breaks_at in data and self.times:
                    self.times -= 1
                    client.sendall((answer := behind.recv(1 << 16))[: len(answer) // 2])
                    self.broke.set()
                    if self.stalls:
                        client.recv(1)
                    return
