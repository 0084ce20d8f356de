"""The full-screen chat on a pty: its start, the echo while a reply streams, a long conversation, and idling.

Each argument, NAME=COMMAND, is timed to its first echoed key as well, with the model's address in MODEL_URL.
"""

import time
from contextlib import suppress
from functools import partial

import pexpect

from benchmarks.interfaces import PATIENCE, on_terminal
from benchmarks.scene import Scene
from benchmarks.stores import jsonl
from benchmarks.timing import medians, processor_share
from support.command import EXECUTABLE, write
from support.model import delta, sse
from support.web import Site

INFER = f"{EXECUTABLE} chat"
PARAGRAPH = "Some **bold** words and `code` in a line that goes on for a while. " * 3
CODE = "```python\n" + "def add(a, b):\n    return a + b  # the sum\n" * 20 + "```"
REPLY = f"## Heading\n\n{PARAGRAPH}\n\n- one\n- two\n\n{CODE}\n\n" * 12
TOKENS_A_SECOND = 500
ROUNDS = 7


def stream_slowly(handler):
    handler.send_response(200)
    handler.send_header("Connection", "close")
    handler.end_headers()
    started = time.monotonic()
    with suppress(OSError):
        for count, at in enumerate(range(0, len(REPLY), 4)):
            time.sleep(max(started + count / TOKENS_A_SECOND - time.monotonic(), 0))
            handler.wfile.write(sse(delta(content=REPLY[at : at + 4])).encode())
        handler.wfile.write(sse("[DONE]").encode())


def until_ready(scene, command, shown):
    """Keys are typed all along, since some programs drop the early ones."""
    started = time.monotonic()
    with on_terminal(scene, command) as child:
        while child.expect_exact([shown, pexpect.TIMEOUT], timeout=0.01):
            child.send("ж")
            assert time.monotonic() - started < PATIENCE, f"{command} never became ready"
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


def conversation(messages):
    pair = [{"role": "user", "content": "Tell me more."}, {"role": "assistant", "content": f"{PARAGRAPH}\n\n{CODE}"}]
    entries = [entry | {"time": number} for number, entry in enumerate(pair * (messages // 2))]
    return jsonl([*entries, {"role": "user", "content": "The very last"}])


def compare(*others):
    with Scene() as scene, Site() as model:
        model.pages["/chat/completions"] = stream_slowly
        scene.infer.env |= {"INFER_URL": model.url, "MODEL_URL": model.url}
        scene.infer.env["INFER_CONVERSATION_TITLE_GENERATION_ENABLED"] = "false"
        runs = {"a key echoed": (INFER, "ж"), "the whole screen drawn": (INFER, "standard")}
        for messages in (0, 5000):
            log = write(scene.home / f"{messages}.jsonl", conversation(messages))
            runs[f"a conversation of {messages + 1} shown"] = (f"{INFER} -S {log}", "very last")
        runs |= {f"{name}, a key echoed": (command, "ж") for name, command in (each.split("=", 1) for each in others)}
        starts = {name: partial(until_ready, scene, *run) for name, run in runs.items()}
        medians(starts, 1)  # fills the caches
        yield from (f"{name}: {taken:.0f} ms" for name, taken in medians(starts, ROUNDS).items())
        with on_terminal(scene, INFER) as child:
            child.expect_exact("standard")
            times = sorted(echoes(child))
            yield f"echo while streaming: median {times[30]:.1f} ms, 95% {times[56]:.1f} ms, worst {times[-1]:.1f} ms"
            child.expect([pexpect.TIMEOUT], timeout=4)
            yield f"idle CPU: {processor_share(child.pid, lambda: child.expect([pexpect.TIMEOUT], timeout=5)):.1%}"
