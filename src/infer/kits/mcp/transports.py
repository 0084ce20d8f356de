"""From an entry to the streams on which its server speaks."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

import httpx2
from mcp import StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from infer.core.context import Context
from infer.host.containers import DOCKER_VARIABLES, docker_run
from infer.host.files import make_private_folder
from infer.host.settings.values import expand
from infer.kits.mcp.entries import Entry
from infer.kits.mcp.listing import safe_name
from infer.kits.mcp.server import Unreachable

INHERITED = ("HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER")
KINDS = {"stdio": "stdio", "sse": "sse", "http": "http", "streamable-http": "http", "streamablehttp": "http"}
SHAPES = {"env": dict, "headers": dict, "oauth": dict, "timeout": int | float, "startup_timeout": int | float}


class Route:
    """An entry with its variables filled in."""

    def __init__(self, ctx: Context, entry: Entry) -> None:
        self._ctx = ctx
        self.entry = Entry(entry.name, expand(entry.fields, self._variable)) if entry.file else entry
        self.fields, self.url = self.entry.fields, self.entry.url
        self.log = ctx.settings.home / f".infer/logs/mcp-{safe_name(entry.name)}.log"
        self.status = 0  # of the latest HTTP response to a message
        self.is_container = bool(self.fields.get("oci") and self.fields.get("run", True))
        for key, shape in SHAPES.items():
            if key in self.fields and not isinstance(self.fields[key], shape):
                raise Unreachable(f"its `{key}` must be {'an object' if shape is dict else 'a number'}.")
        if not self.entry.target:
            raise Unreachable("its entry needs a `command`, a `url` or an `oci` image.")

    def kinds(self) -> list[str]:
        """The transports to try. A bare URL means SSE to some programs and streamable HTTP to others."""
        declared = str(self.fields.get("type") or "").lower().replace("_", "-")
        if declared and declared not in KINDS:
            raise Unreachable(f"its type {declared} is none of stdio, sse and http.")
        if not self.url:
            return ["stdio"]
        if declared:
            return [KINDS[declared]]
        return ["sse", "http"] if self.url.rstrip("/").endswith("/sse") else ["http", "sse"]

    async def transport(self, kind: str, auth: httpx2.Auth | None, stack: AsyncExitStack) -> Any:
        if kind == "stdio":
            program, *arguments = self._command()
            folder = _start_folder(self._ctx) / str(self.fields.get("cwd", ""))
            server = StdioServerParameters(command=program, args=arguments, env=self._environment(), cwd=folder)
            return stdio_client(server, stack.enter_context(self._open_log()))
        headers = {name: str(value) for name, value in self.fields.get("headers", {}).items()}
        client = httpx2.AsyncClient(
            headers=headers, auth=auth, timeout=httpx2.Timeout(None), event_hooks={"response": [self._note_status]}
        )
        if kind == "sse":
            return sse_client(self.url, httpx_client_factory=lambda *_, **__: client)
        return streamable_http_client(self.url, http_client=await stack.enter_async_context(client))

    @asynccontextmanager
    async def container(self) -> AsyncIterator[None]:
        """Runs an image that serves HTTP. The block begins once it answers."""
        with self._open_log() as log:
            process = await asyncio.create_subprocess_exec(
                *self._command(),
                env=self._environment(),
                cwd=_start_folder(self._ctx),
                stdin=asyncio.subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            while not await self._answers():
                if process.returncode is not None:
                    raise Unreachable(f"docker ended with status {process.returncode}. See {self.log}.")
                await asyncio.sleep(0.1)
            yield
        finally:
            with suppress(ProcessLookupError, TimeoutError):
                process.terminate()
                await asyncio.wait_for(process.communicate(), 10)

    async def _answers(self) -> bool:
        """Docker accepts connections before the server does, so only a response counts."""
        with suppress(httpx2.TransportError):
            async with httpx2.AsyncClient() as client, client.stream("OPTIONS", self.url):
                return True
        return False

    async def _note_status(self, response: httpx2.Response) -> None:
        if response.request.url == self.url:
            self.status = response.status_code

    def _command(self) -> list[str]:
        words = self.entry.words
        if not self.is_container:
            return words("command", "args")
        return docker_run(
            self.fields["oci"],
            variables=self.fields.get("env", {}),
            ports=words("ports") or words("port"),
            volumes=words("volumes"),
            entrypoint=words("entrypoint"),
            arguments=words("command", "args"),
        )

    def _environment(self) -> dict[str, str]:
        env = self._ctx.settings.env
        names = (*INHERITED, *(DOCKER_VARIABLES if self.is_container else ()))
        own = {name: str(value) for name, value in self.fields.get("env", {}).items()}
        return {name: env[name] for name in names if name in env} | own

    def _open_log(self) -> TextIO:
        make_private_folder(self.log.parent)
        return self.log.open("a")

    def _variable(self, name: str, default: str | None) -> str:
        if (value := self._ctx.settings.variable(name) or default) is None:
            raise Unreachable(f"its entry needs the variable {name}. Set it.")
        return value


def _start_folder(ctx: Context) -> Path:
    """A server is not confined, so it must not find its code in a folder that an isolated user writes."""
    settings = ctx.settings
    return (settings.trusted_project or settings.home) if settings["sandbox.isolated"] else ctx.workspace
