"""An agent that infer runs itself, from its image."""

import asyncio
import subprocess
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from a2a.client import AgentCardResolutionError

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.host.containers import docker_run
from infer.host.http import origin
from infer.host.sandbox.search_path import safe_environment

T = TypeVar("T")

INSIDE_PORTS = {"url": 8080, "artifacts_url": 8081}
LOOK_SECONDS = 0.1
STOP_SECONDS = 15


class Container:
    def __init__(self, ctx: Context, agent: Json) -> None:
        self._ctx, self._agent = ctx, agent
        self._process: subprocess.Popen[bytes] | None = None
        self._output = tempfile.TemporaryFile()  # noqa: SIM115

    async def once_up(self, ask: Callable[[], Awaitable[T]]) -> T:
        """What `ask` returns. The container is started only if nothing answers yet."""
        with suppress(AgentCardResolutionError):
            return await ask()
        if not self._process or self._process.poll() is not None:
            self._process = self._start()
        while self._process.poll() is None:
            with suppress(AgentCardResolutionError):
                return await ask()
            await asyncio.sleep(LOOK_SECONDS)
        self._output.seek(0)
        said = " ".join(self._output.read()[-300:].decode(errors="replace").split())
        raise ToolError(f"its container ended with status {self._process.returncode}: {said}")

    def close(self) -> None:
        if self._process:
            self._process.terminate()  # docker passes the signal on
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(STOP_SECONDS)
        self._output.close()

    def _start(self) -> subprocess.Popen[bytes]:
        agent = self._agent
        variables = {name: str(value) for name, value in agent["environment"].items()}
        provider, _, model = agent["model"].partition("/")
        if model:
            variables = {"A2A_AGENT_CLIENT_PROVIDER": provider, "A2A_AGENT_CLIENT_MODEL": model} | variables
        ports = [f"{address[2]}:{inside}" for key, inside in INSIDE_PORTS.items() if (address := origin(agent[key]))]
        self._ctx.notify(f"Starting {agent['name']} from {agent['oci']}.")
        try:
            return subprocess.Popen(
                docker_run(agent["oci"], variables=variables, ports=ports),
                env=safe_environment(self._ctx.settings) | variables,
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise ToolError("it runs in a container, and docker is not installed.") from None
