"""Real models, kept between runs, and a hub on loopback."""

import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from infer.core.cancel import Cancel
from infer.host.settings.load import load
from infer.models.local.server import describe, serve, stop
from support.command import need

MODELS = Path(os.environ.get("INFER_TEST_MODELS", "~/.cache/infer-tests/models")).expanduser()
TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
NETWORK = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_")) or name.lower().endswith("_proxy")
}


def settings_for(home, **env):
    return load(home, {"HOME": str(home), **env}, {})


def served(settings, source="", notify=lambda line: None):
    return serve(settings, source, notify, Cancel())


def post(server, path, body, key=None):
    headers = {"Authorization": f"Bearer {key or server.api_key}", "Content-Type": "application/json"}
    request = Request(server.url.removesuffix("/v1") + path, json.dumps(body).encode(), headers)
    with build_opener(ProxyHandler({})).open(request) as response:
        return json.load(response)


def tokenizes_like(server, repository):
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    own = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json", cache_dir=MODELS / "hub"))
    text = "<|im_start|>user\nI'll pay 1234567.89 € for naïve 東京 🙂\r\n\tif x:\n    ls -la  /tmp<tool_call><|im_end|>"
    return post(server, "/tokenize", {"content": text, "add_special": True})["tokens"] == own.encode(text).ids


@pytest.fixture
def local_model(infer):
    """Makes SmolLM3-3B the `infer` fixture's model, and gives its running server."""
    infer.without_model()
    infer.env |= {"INFER_MODEL": "local", "INFER_LOCAL_DIRECTORY": str(MODELS), "INFER_LOCAL_TEMPERATURE": "0"}
    settings = settings_for(infer.home, **infer.env | NETWORK)
    need(os.environ.get("CI") or describe(settings, "").downloaded, f"SmolLM3-3B is not in {MODELS}; CI=1 fetches it")
    yield served(settings)
    stop(settings)


class Hub(ThreadingHTTPServer):
    """Serves `files` as every repository but `no/such`. A download halts at `stall_at` until the hub is closed."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubRequest)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.claims, self.requests = {}, {}, []
        self.stall_at, self.closed = None, threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def downloads(self):
        """The name and first byte of each."""
        return [(r.name, r.first_byte) for r in self.requests if r.command == "GET" and "/resolve/" in r.path]

    def close(self):
        self.closed.set()
        self.shutdown()
        self.server_close()


class HubRequest(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        self.name = self.path.split("/", 5)[-1]
        self.first_byte = int(self.headers.get("Range", "bytes=0-")[6:-1])
        hub.requests.append(self)
        if "/resolve/" in self.path:
            body = hub.files[self.name]
        else:
            listing = {"id": "some/model", "sha": "c" * 40, "siblings": [{"rfilename": name} for name in hub.files]}
            body = json.dumps(listing).encode()
        headers = {"Content-Length": len(body) - self.first_byte, "X-Repo-Commit": "c" * 40}
        headers |= {"ETag": hashlib.sha256(body).hexdigest()} | hub.claims.get(self.name, {})
        self.send_response(404 if "no/such" in self.path else 206 if self.first_byte else 200)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def do_GET(self):
        body, stall_at = self.do_HEAD(), self.server.stall_at
        self.wfile.write(memoryview(body)[self.first_byte : stall_at])
        if stall_at and stall_at < len(body):
            self.server.closed.wait()

    def log_message(self, *arguments):
        pass
