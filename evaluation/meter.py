"""A proxy between an agent and its model. It counts tokens, and gives every agent the same allowance."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import Request, urlopen

SPENT = json.dumps({"error": {"message": "The allowance for this task is used up."}}).encode()


class Model(NamedTuple):
    """One that speaks Chat Completions."""

    url: str
    name: str
    key: str


class Allowance(NamedTuple):
    requests: int
    output: int  # tokens, over all of a task's replies
    seconds: int


class Meter(ThreadingHTTPServer):
    def __init__(self, model, allowance):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.model, self.allowance = model, allowance
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = self.input = self.cached = self.output = 0
        self.messages = []  # those of the last request
        self.last_words = ""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def admit(self, body):
        """The request as it goes to the model, or None if the allowance is used up."""
        self.messages, self.last_words = body["messages"], ""
        left = self.allowance.output - self.output
        if self.requests >= self.allowance.requests or left <= 0:
            return None
        self.requests += 1
        limit = "max_completion_tokens" if "max_completion_tokens" in body else "max_tokens"
        body |= {"model": self.model.name, limit: min(body.get(limit) or left, left)}
        return body | {"stream_options": {"include_usage": True}} if body.get("stream") else body

    def count(self, reply):
        """`reply` is a whole one, or a chunk of a stream."""
        for choice in reply.get("choices", ()):
            self.last_words += (choice.get("delta") or choice.get("message") or {}).get("content") or ""
        if usage := reply.get("usage"):
            self.input += usage["prompt_tokens"]
            self.cached += (usage.get("prompt_tokens_details") or {}).get("cached_tokens", 0)
            self.output += usage["completion_tokens"]


class _Relay(BaseHTTPRequestHandler):
    def do_POST(self):
        meter = self.server
        body = meter.admit(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if not body:
            return self._answer(400, "application/json", [SPENT])
        headers = {"Authorization": f"Bearer {meter.model.key}", "Content-Type": "application/json"}
        try:
            response = urlopen(Request(f"{meter.model.url}/chat/completions", json.dumps(body).encode(), headers))
        except HTTPError as refusal:
            response = refusal
        with response:
            pieces = response if body.get("stream") else [response.read()]
            return self._answer(response.status, response.headers["Content-Type"], pieces)

    def _answer(self, status, kind, pieces):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        for piece in pieces:
            with suppress(ValueError):  # a stream also has blank lines, comments and an end mark
                self.server.count(json.loads(piece.removeprefix(b"data:")))
            self.wfile.write(piece)

    def log_message(self, *_):
        pass
