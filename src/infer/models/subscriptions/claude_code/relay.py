"""Our tools as an MCP server, which runs nothing: it holds each call until it is given the result."""

import json
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from infer.core.messages import Json, Message
from infer.core.tools import Tool
from infer.core.version import VERSION
from infer.models.subscriptions.program import inline_images

# `claude` runs this as the server. The pipes lose their names once open, so that no command can reach them.
# If infer is killed, the script ends `claude`, which would otherwise go on asking the model with nobody watching.
SCRIPT = 'exec 3<&0 4>"$0" <"$1"; rm "$0" "$1"; cat <&3 >&4 & cat; kill -9 0'
LONGEST_RESULT = {"anthropic/maxResultSizeChars": 500_000}  # beyond its default, it gives the model a file's name


class Relay:
    def __init__(self, folder: Path, tools: Sequence[Tool]) -> None:
        self._tools = tools
        self._pipes = folder / "requests", folder / "responses"
        self._results: dict[str, Message] = {}
        self._changed = threading.Condition()
        self._is_closed = False
        for pipe in self._pipes:
            os.mkfifo(pipe)
        self.server: Json = {"command": "/bin/sh", "args": ["-c", SCRIPT, *map(str, self._pipes)]}
        threading.Thread(target=self._serve, name="claude-tools", daemon=True).start()

    @property
    def holds_results(self) -> bool:
        return bool(self._results)

    def hand_on(self, results: list[Message]) -> None:
        with self._changed:
            self._results = {result["tool_call_id"]: result for result in results}
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        for pipe in self._pipes:  # wakes the thread, if it still waits for the other end to be opened
            with suppress(OSError):
                other_end = os.open(pipe, os.O_RDWR)
                pipe.unlink(missing_ok=True)
                os.close(other_end)

    def _serve(self) -> None:
        with suppress(OSError), self._pipes[0].open("rb") as requests, self._pipes[1].open("wb") as responses:
            for request in map(json.loads, requests):
                if "id" in request:
                    outcome = self._answer(request["method"], request.get("params") or {})
                    responses.write(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | outcome).encode() + b"\n")
                    responses.flush()

    def _answer(self, method: str, params: Json) -> Json:
        match method:
            case "initialize":
                about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "infer", "version": VERSION}}
                return {"result": about | {"protocolVersion": params["protocolVersion"]}}
            case "tools/list":
                return {"result": {"tools": list(map(_definition, self._tools))}}
            case "tools/call":
                return {"result": _content(self._await(params.get("_meta", {}).get("claudecode/toolUseId", "")))}
            case "ping":
                return {"result": {}}
        return {"error": {"code": -32601, "message": "Method not found"}}

    def _await(self, call_id: str) -> Message:
        with self._changed:
            self._changed.wait_for(lambda: self._results or self._is_closed)
            if self._is_closed or call_id not in self._results:
                raise ConnectionAbortedError
            return self._results.pop(call_id)


def _definition(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.description, "inputSchema": tool.parameters, "_meta": LONGEST_RESULT}


def _content(result: Message) -> Json:
    images = [{"type": "image", "mimeType": kind, "data": data} for kind, data in inline_images(result)]
    return {"content": [{"type": "text", "text": result["content"]}, *images], "isError": result["error"]}
