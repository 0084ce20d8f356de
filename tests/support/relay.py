"""A TCP relay on loopback, to put TLS or a failure in front of a real server."""

import select
import socket
import ssl
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

import trustme


class Handler(BaseRequestHandler):
    def handle(self):
        relay = self.server
        with suppress(OSError):
            client = relay.tls.wrap_socket(self.request, server_side=True) if relay.tls else self.request
            with client, socket.create_connection(("127.0.0.1", relay.upstream)) as server:
                self.carry(client, server)

    def carry(self, client, server):
        relay, answers = self.server, b""
        while True:
            source = select.select([client, server], [], [])[0][0]
            if not (data := source.recv(1 << 16)):
                return
            if source is server:
                answers += data
                if relay.fails_at and relay.fails_at in answers and not (relay.recovers and relay.failed.is_set()):
                    client.sendall(data.partition(relay.fails_at)[0])
                    break
            (server if source is client else client).sendall(data)
        relay.failed.set()
        while relay.stalls and client.recv(1 << 16):
            pass


class Relay(ThreadingTCPServer):
    """Use it in a `with`. Given `authority`, a path, it speaks TLS and writes its issuer's certificate there.

    It cuts an answer off at the bytes `fails_at`, then hangs up, or falls silent if it `stalls`.
    If it `recovers`, that happens once.
    """

    daemon_threads = True

    def __init__(self, upstream, *, authority=None, fails_at=b"", stalls=False):
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream, self.port = upstream, self.server_address[1]
        self.fails_at, self.stalls, self.failed = fails_at, stalls, threading.Event()
        self.tls, self.recovers = None, False
        if authority:
            issuer, self.tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            issuer.issue_cert("127.0.0.1", "localhost").configure_cert(self.tls)
            issuer.cert_pem.write_to_path(authority)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
