"""A model on loopback that plays a script, in Chat Completions."""

import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LAST_WORD = "All done."


@dataclass
class Reply:
    """Text and tool calls. A call is (name, arguments), where the arguments are a dict or raw text."""

    text: str = ""
    calls: list = field(default_factory=list)
    finish: str = ""
    usage: dict | None = field(default_factory=lambda: {"prompt_tokens": 100, "completion_tokens": 10})


@dataclass
class Http:
    """A response exactly as given."""

    body: str | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Broken:
    """The first events of a reply. Then the connection is closed, or stays open and silent."""

    reply: Reply
    events: int = 2
    stall: bool = False


@dataclass
class Seen:
    path: str
    headers: dict
    raw: bytes
    port: int
    at: float

    @property
    def body(self):
        return json.loads(self.raw)

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def tool_names(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]


def call(name, /, **arguments):
    return Reply(calls=[(name, arguments)])


def bash(command, **arguments):
    return call("bash", command=command, **arguments)


def sse(*events):
    return "".join(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n" for event in events)


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def stream_of(reply, serial):
    events = [delta(content=reply.text[at : at + 5]) for at in range(0, len(reply.text), 5)]
    for index, (name, arguments) in enumerate(reply.calls):
        function = {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
        events.append(delta(tool_calls=[{"index": index, "id": f"call_{serial}_{index}", "function": function}]))
    events.append(delta(reply.finish or ("tool_calls" if reply.calls else "stop")))
    return [*events, {"choices": [], "usage": reply.usage}, "[DONE]"]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def answer(self, response, promised=0):
        body = response.body.encode(errors="surrogatepass") if isinstance(response.body, str) else response.body
        self.send_response(response.status)
        kind = "application/json" if body[:1] in b"{[" else "text/event-stream"
        for name, value in ({"Content-Type": kind, "Content-Length": len(body) + promised} | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.answer(self.server.pages.get(self.path) or Http("{}", 404))

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        seen = Seen(self.path, dict(self.headers), raw, self.client_address[1], time.monotonic())
        step, serial = self.server.take(seen)
        if isinstance(step, Http):
            self.answer(step)
        elif isinstance(step, Broken):
            with suppress(ConnectionError):
                self.answer(Http(sse(*stream_of(step.reply, serial)[: step.events])), promised=1000)
                if step.stall:
                    self.connection.recv(1)
            if step.stall:
                self.server.hung_up.set()
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
        else:
            self.answer(Http(sse(*stream_of(step, serial))))


class ScriptedModel(ThreadingHTTPServer):
    """Each request takes the next step: text, a Reply, Http, Broken, or a function from the request to one."""

    request_queue_size = 128

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.pages = {"/v1/models": Http('{"data": [{"id": "scripted"}]}')}
        self.hung_up = threading.Event()
        self.lock = threading.Lock()
        self.serial = 0
        self.play()

    def start(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def stop(self):
        self.shutdown()
        self.server_close()

    def play(self, *steps, then=LAST_WORD):
        self.steps, self.then, self.requests = list(steps), then, []

    def take(self, seen):
        with self.lock:
            self.requests.append(seen)
            self.serial += 1
            step, serial = self.steps.pop(0) if self.steps else self.then, self.serial
        step = step(seen) if callable(step) else step
        return Reply(step) if isinstance(step, str) else step, serial

    @property
    def results(self):
        """The tool results in the latest request."""
        return [message["content"] for message in self.requests[-1].messages if message["role"] == "tool"]

    def handle_error(self, request, client_address):
        pass  # clients hang up on purpose
