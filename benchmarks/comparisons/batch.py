"""The rate and memory of a batch on a model that takes 200 ms. The arguments are numbers of rows."""

import asyncio
import multiprocessing
import socket
import subprocess
import sys
import time
from contextlib import suppress

from benchmarks.scene import Scene
from support.command import EXECUTABLE, read_jsonl, write
from support.model import Reply, sse, stream_of

JOBS, LATENCY = 64, 0.2
BODY = sse(*stream_of(Reply("It is positive."), 0)).encode()
RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: %d\r\n\r\n%s" % (len(BODY), BODY)
# A process's peak memory begins at its parent's, so the parent must be a small one.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


async def answer(reader, writer):
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while head := (await reader.readuntil(b"\r\n\r\n")).lower():
            await reader.readexactly(int((head.partition(b"content-length:")[2] or b"0").split()[0]))
            await asyncio.sleep(LATENCY)
            writer.write(RESPONSE)


def serve(listener):
    async def forever():
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(forever())


def measure(url, rows):
    with Scene() as scene:
        write(scene.workspace / "rows.csv", "id,text\n" + "".join(f"{n},Review number {n}\n" for n in range(rows)))
        start = time.perf_counter()
        command = [EXECUTABLE, "batch", "rows.csv", "Rate this: {text}", "--jobs", str(JOBS), "--out", "out.jsonl"]
        place = {"cwd": scene.workspace, "env": scene.infer.environment({"INFER_URL": url})}
        used, peak = map(float, subprocess.check_output([sys.executable, "-c", LAUNCHER, *command], **place).split())
        seconds = time.perf_counter() - start
        assert len(read_jsonl(scene.workspace / "out.jsonl")) == rows
    share, cpu = rows * LATENCY / JOBS / seconds, used / rows * 1000
    memory = peak / (1 << (20 if sys.platform == "darwin" else 10))
    return f"{rows:,} rows: {seconds:.1f} s, {share:.0%} of the ideal rate, {cpu:.2f} ms of CPU a row, {memory:.0f} MiB"


def compare(*sizes):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        multiprocessing.Process(target=serve, args=[listener], daemon=True).start()
        for rows in map(int, sizes or (1000, 10_000)):
            yield measure(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", rows)
