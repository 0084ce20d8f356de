"""The reference MCP server, and a small one on the SDK that misbehaves on request."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from support.command import need, wait_until, write

EVERYTHING = Path.home() / ".cache/infer-tests/mcp/node_modules/@modelcontextprotocol/server-everything/dist/index.js"
ON_LOOPBACK = """
const server = require("net").Server.prototype, listen = server.listen;
server.listen = function (port, ...rest) { return listen.call(this, Number(port), "127.0.0.1", rest.at(-1)); };
"""
SMALL = """
import os, sys, time
from mcp.server.mcpserver import MCPServer

def mark(text):
    with open("marks", "a") as file:
        print(text, file=file)

server = MCPServer("small")
server.tool(name="pid")(lambda: str(os.getpid()))
server.tool(name="crash")(lambda: (mark("crash"), os._exit(1)))
server.tool(name="slow")(lambda: time.sleep(2))
server.tool(name="a.flood")(lambda: "word " * 100_000)
mark("start")
print("some noise", file=sys.stderr)
server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
"""


def configure(infer, **servers):
    return infer.configure(json.dumps({"mcpServers": servers}), "mcp.json")


def everything():
    need(shutil.which("node") and EVERYTHING.exists(), "the reference MCP server is not installed; see .ci/run")
    return {"command": shutil.which("node"), "args": [str(EVERYTHING), "stdio"]}


def small(folder):
    return {"command": sys.executable, "args": [str(write(folder / "small.py", SMALL))]}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def everything_over_http(folder, transport, port):
    command = [everything()["command"], "-r", write(folder / "loopback.cjs", ON_LOOPBACK), EVERYTHING, transport]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env={"PORT": str(port), "PATH": os.defpath}, **quiet) as process:
        try:
            wait_until(lambda: is_listening(port), 60)
            yield f"http://127.0.0.1:{port}/{'sse' if transport == 'sse' else 'mcp'}"
        finally:
            process.kill()
