"""Logins to remote servers: the SDK's OAuth flow, with the tokens in a private file."""

import asyncio
import json
import threading
import webbrowser
from contextlib import suppress
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import SimpleQueue
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from mcp.client.auth import OAuthClientProvider
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientInformationFull, OAuthClientMetadata, OAuthToken

from infer.core.context import Context
from infer.core.messages import Json
from infer.host.files import write_private
from infer.kits.mcp.server import Unreachable
from infer.kits.mcp.transports import Route


class SavedLogin:
    """One user's, for one URL: another server of the same name never gets its tokens."""

    def __init__(self, ctx: Context, route: Route) -> None:
        self._name = route.entry.name
        key = sha256(ascii((ctx.user.name, route.url)).encode()).hexdigest()[:32]
        self._url, self.path = route.url, ctx.settings.home / f".infer/mcp-logins/{key}.json"
        self._record: Json = {}
        with suppress(OSError, ValueError):
            self._record = json.loads(self.path.read_bytes())

    @property
    def exists(self) -> bool:
        return "tokens" in self._record

    def provider(self, browser: "Browser | None" = None) -> OAuthClientProvider:
        """With a browser it logs in afresh. Without one it only uses and renews the saved tokens."""
        if browser:
            self._record = {}
        redirects = [browser.callback] if browser else self._record["client"].get("redirect_uris")
        about = {"client_name": "infer", "redirect_uris": redirects, "token_endpoint_auth_method": "none"}
        handlers = (browser.visit, browser.code) if browser else (self._expired, self._expired)
        return OAuthClientProvider(self._url, OAuthClientMetadata.model_validate(about), self, *handlers)

    async def get_tokens(self) -> OAuthToken | None:
        return OAuthToken.model_validate(self._record["tokens"]) if self.exists else None

    async def set_tokens(self, tokens: OAuthToken) -> None:
        self._record["tokens"] = tokens.model_dump(mode="json")
        write_private(self.path, json.dumps(self._record))

    async def get_client_info(self) -> OAuthClientInformationFull | None:
        return OAuthClientInformationFull.model_validate(self._record["client"]) if "client" in self._record else None

    async def set_client_info(self, client_info: OAuthClientInformationFull) -> None:
        self._record["client"] = client_info.model_dump(mode="json")

    async def _expired(self, *_: object) -> Any:
        raise Unreachable(f"its login has expired. Run `infer mcp login {self._name}`.")


class Browser(ThreadingHTTPServer):
    """Sends the user to the authorisation page, and waits on loopback for the way back."""

    def __init__(self, ctx: Context) -> None:
        super().__init__(("127.0.0.1", 0), Callback)
        self._ctx = ctx
        self.callback = f"http://127.0.0.1:{self.server_port}/callback"
        self.answers: SimpleQueue[dict[str, str]] = SimpleQueue()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    async def visit(self, url: str) -> None:
        if urlsplit(url).scheme not in ("http", "https"):
            raise Unreachable("its login page is not a web address.")
        self._ctx.notify(f"To log in, open {url}")
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    async def code(self) -> AuthorizationCodeResult:
        answer = await asyncio.to_thread(self.answers.get)
        if "code" not in answer:
            raise Unreachable(f"the login was refused ({answer.get('error')!s:.100}).")
        return AuthorizationCodeResult(code=answer["code"], state=answer.get("state"), iss=answer.get("iss"))

    def server_close(self) -> None:
        self.answers.put({})  # frees the thread that waits
        self.shutdown()
        super().server_close()


class Callback(BaseHTTPRequestHandler):
    server: Browser

    def do_GET(self) -> None:
        answer = dict(parse_qsl(urlsplit(self.path).query))
        if not answer.keys() & {"code", "error"}:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"You can close this page and go back to infer.\n")
        return self.server.answers.put(answer)

    def log_message(self, *_: Any) -> None:
        """The request line holds the code."""
