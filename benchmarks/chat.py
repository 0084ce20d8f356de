"""Times the full-screen chat on a pty: start, echo while a reply streams, a long conversation, and idling.

    python benchmarks/chat.py [NAME=COMMAND ...]

Each further command is timed to its first echoed key as well, with the model's address in MODEL_URL.
"""

import json
import os
import statistics
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pexpect

INFER = f"{Path(sys.executable).with_name('infer')} chat"
PARAGRAPH = "Some **bold** words and `code` in a line that goes on for a while. " * 3
CODE = "```python\n" + "def add(a, b):\n    return a + b  # the sum\n" * 20 + "```"
REPLY = f"## Heading\n\n{PARAGRAPH}\n\n- one\n- two\n\n{CODE}\n\n" * 12
TOKENS_A_SECOND = 500
ROUNDS = 7


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        started = time.monotonic()
        with suppress(OSError):
            for count, at in enumerate(range(0, len(REPLY), 4)):
                time.sleep(max(started + count / TOKENS_A_SECOND - time.monotonic(), 0))
                event = {"choices": [{"delta": {"content": REPLY[at : at + 4]}}]}
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *arguments):
        pass


@contextmanager
def terminal(command, home, url):
    env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "TERM": "xterm-256color", "MODEL_URL": url}
    env |= {"INFER_URL": url, "INFER_MODEL": "m", "INFER_CONVERSATION_TITLE_GENERATION_ENABLED": "false"}
    child = pexpect.spawn(command, env=env, cwd=home / "work", dimensions=(40, 120), echo=False, encoding="utf-8")
    child.delaybeforesend = child.delayafterread = None
    try:
        yield child
    finally:
        child.close(force=True)


def until_ready(command, home, url, shown="ж"):
    """Until a typed key is drawn. Keys are typed all along, since some programs drop the early ones."""
    started = time.monotonic()
    with terminal(command, home, url) as child:
        while child.expect_exact([shown, pexpect.TIMEOUT], timeout=0.01):
            child.send("ж")
            assert time.monotonic() - started < 30, f"{command} never became ready"
        return (time.monotonic() - started) * 1000


def echoes(child):
    child.send("go\r")
    child.expect_exact("Heading")
    for number in range(60):
        key, started = chr(0x4E00 + number), time.monotonic()
        child.send(key)
        child.expect_exact(key)
        yield (time.monotonic() - started) * 1000
        child.expect([pexpect.TIMEOUT], timeout=0.07)


def idle_percent(child, seconds=5):
    def ticks():
        return sum(map(int, Path(f"/proc/{child.pid}/stat").read_text().rpartition(")")[2].split()[11:13]))

    child.expect([pexpect.TIMEOUT], timeout=4)
    before = ticks()
    child.expect([pexpect.TIMEOUT], timeout=seconds)
    return (ticks() - before) / os.sysconf("SC_CLK_TCK") / seconds * 100


def write_conversation(path, messages):
    pair = [{"role": "user", "content": "Tell me more."}, {"role": "assistant", "content": f"{PARAGRAPH}\n\n{CODE}"}]
    entries = [entry | {"time": number} for number, entry in enumerate(pair * (messages // 2))]
    entries.append({"role": "user", "content": "The very last"})
    path.write_text("".join(f"{json.dumps(entry)}\n" for entry in entries))


def main():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "work").mkdir()
        runs = {"a key echoed": (INFER, "ж"), "the whole screen drawn": (INFER, "standard")}
        for messages in (0, 5000):
            write_conversation(home / f"{messages}.jsonl", messages)
            runs[f"a conversation of {messages + 1} shown"] = (f"{INFER} -S {home}/{messages}.jsonl", "very last")
        runs |= {
            f"{name}, a key echoed": (command, "ж") for name, command in (each.split("=", 1) for each in sys.argv[1:])
        }
        laps = [{name: until_ready(run[0], home, url, run[1]) for name, run in runs.items()} for _ in range(ROUNDS + 1)]
        for name in runs:
            print(f"{name}: {statistics.median(lap[name] for lap in laps[1:]):.0f} ms")
        with terminal(INFER, home, url) as child:
            child.expect_exact("standard")
            times = sorted(echoes(child))
            print(f"echo while streaming: median {times[30]:.1f} ms, 95% {times[56]:.1f} ms, worst {times[-1]:.1f} ms")
            print(f"idle CPU: {idle_percent(child):.1f}%")


if __name__ == "__main__":
    main()
