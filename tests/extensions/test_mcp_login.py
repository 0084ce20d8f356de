import json
import threading
from base64 import urlsafe_b64encode
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from support.mcp import configure

RESULTS = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "guarded", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "secret", "inputSchema": {"type": "object"}}]},
}


class Guarded(BaseHTTPRequestHandler):
    """An MCP server that is its own authorisation server."""

    def log_message(self, *args):
        pass

    def answer(self, status, body=None, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode() if body else b"")

    def do_GET(self):
        url, query = self.server.url, dict(parse_qsl(urlsplit(self.path).query))
        if "oauth-protected-resource" in self.path:
            self.answer(200, {"resource": f"{url}/mcp", "authorization_servers": [url]})
        elif "oauth-authorization-server" in self.path:
            paths = {"authorization": "authorize", "token": "issue", "registration": "register"}
            endpoints = {f"{name}_endpoint": f"{url}/{path}" for name, path in paths.items()}
            self.answer(200, {"issuer": url, "code_challenge_methods_supported": ["S256"], **endpoints})
        elif self.path.startswith("/authorize"):
            self.server.challenge = query["code_challenge"]
            self.answer(302, Location=f"{query['redirect_uri']}?code=good&state={query['state']}")
        else:
            self.answer(405)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/register":
            self.answer(201, json.loads(body) | {"client_id": "one"})
        elif self.path == "/issue":
            self.issue(dict(parse_qsl(body)))
        elif self.path != "/mcp":
            self.answer(404)
        elif self.headers["Authorization"] != f"Bearer {self.server.token}":
            self.answer(401, **{"WWW-Authenticate": "Bearer"})
        elif "id" in (message := json.loads(body)):
            result = RESULTS.get(message["method"])
            outcome = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
            self.answer(200, {"jsonrpc": "2.0", "id": message["id"], **outcome})
        else:
            self.answer(202)

    def issue(self, form):
        proof = urlsafe_b64encode(sha256(form.get("code_verifier", "").encode()).digest()).decode().rstrip("=")
        if proof == self.server.challenge or form.get("refresh_token") == "again":
            self.answer(200, {"access_token": self.server.token, "refresh_token": "again", "expires_in": 3600})
        else:
            self.answer(400, {"error": "invalid_grant"})


@pytest.fixture
def guarded():
    with ThreadingHTTPServer(("127.0.0.1", 0), Guarded) as server:
        server.url, server.token = f"http://127.0.0.1:{server.server_port}", "first"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_login_is_kept_privately_renewed_and_forgotten(infer, home, guarded):
    configure(infer, s={"url": f"{guarded.url}/mcp"})
    assert "Logged in" in infer("mcp", "login", "s", env={"BROWSER": "curl -sLo /dev/null %s"}).stdout
    [file] = (home / ".infer/mcp-logins").iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    guarded.token = "second"
    assert "s__secret" in infer("mcp", "tools").stdout
    assert "second" in file.read_text()
    done = infer("repl", stdin="/mcp logout s\n/mcp status\n")
    assert "infer mcp login s" in done.stdout + done.stderr
    assert not file.exists()


def test_headers_are_sent_with_their_variables_filled_in(infer, guarded):
    configure(infer, s={"type": "http", "url": f"{guarded.url}/mcp", "headers": {"Authorization": "Bearer ${T}"}})
    assert "connected" in infer("mcp", "status", env={"T": "first"}).stdout
