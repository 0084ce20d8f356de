"""Connections to the configured agents, and to nothing else."""

import asyncio
import json
import logging
import threading
import time
from collections.abc import Coroutine
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.helpers.proto_helpers import new_text_message
from a2a.types import (
    AgentCard,
    CancelTaskRequest,
    GetTaskRequest,
    Role,
    SendMessageRequest,
    Task,
    TaskState,
    TaskStatus,
)
from google.protobuf.json_format import MessageToDict

from infer.core.cancel import Cancel
from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.host.agents.a2a_agents import listed
from infer.host.background_loop import BackgroundLoop
from infer.host.http import origin
from infer.host.text.excerpts import clipped
from infer.kits.a2a.artifacts import Artifacts
from infer.kits.a2a.container import Container
from infer.kits.a2a.tasks import AT_WORK, REPORT_TOKENS, Status, Tasks

T = TypeVar("T")

CALL_SECONDS = 300  # an agent may ignore the wish for an immediate answer
CONNECT_SECONDS = 10


class Remotes:
    def __init__(self, ctx: Context) -> None:
        self._ctx, self._loop = ctx, BackgroundLoop()
        self._opened: dict[str, Remote] = {}
        self._lock = threading.Lock()
        logging.getLogger("a2a").addHandler(logging.NullHandler())  # or its warnings go to the terminal

    def find(self, wanted: str) -> "Remote":
        agents = [agent for agent in listed(self._ctx.settings).values() if agent["enabled"]]
        for agent in agents:
            if wanted.rstrip("/") in (agent["name"], agent["url"].rstrip("/")):
                if not origin(agent["url"]):
                    raise ToolError(f"{agent['name']} has no valid url. The user must correct it in {agent['source']}.")
                with self._lock:
                    if (key := repr(agent | {"source": ""})) not in self._opened:
                        self._opened[key] = Remote(self._ctx, agent, self._loop)
                    return self._opened[key]
        names = ", ".join(agent["name"] for agent in agents)
        raise ToolError(f"{wanted} is not a configured agent. Agents: {names or 'none'}.")

    def close(self) -> None:
        self._ctx.use(Tasks).close()  # its watchers use the loop
        for remote in self._opened.values():
            remote.close()
        self._loop.close()


class Remote:
    def __init__(self, ctx: Context, agent: Json, loop: BackgroundLoop) -> None:
        self.name, self._url = agent["name"], agent["url"]
        self._ctx, self._loop = ctx, loop
        headers = {name: str(value) for name, value in agent["headers"].items()}
        self._http = httpx.AsyncClient(headers=headers, timeout=httpx.Timeout(None, connect=CONNECT_SECONDS))
        self._artifacts = Artifacts(ctx, agent, self._http)
        self._container = Container(ctx, agent) if agent["run"] else None
        self._card, self._card_expires = AgentCard(), 0.0
        self._fetching = asyncio.Lock()
        self._is_redirected = False
        self._questions: dict[str, TaskStatus] = {}  # by task: the latest that it asked
        self._answered: dict[str, TaskStatus] = {}

    def describe(self, cancel: Cancel) -> str:
        card = MessageToDict(self._call(self._fresh_card(), cancel))
        told = {key: card[key] for key in ("name", "description", "version", "capabilities", "skills") if key in card}
        return clipped(json.dumps(told, ensure_ascii=False), REPORT_TOKENS)

    def send(self, text: str, task_id: str, context: str, cancel: Cancel) -> Status:
        async def send() -> Status:
            message = new_text_message(text, context_id=context or None, task_id=task_id or None, role=Role.ROLE_USER)
            (reply,) = [each async for each in (await self._client()).send_message(SendMessageRequest(message=message))]
            if task_id:
                self._answered[task_id] = self._questions[task_id]
            if not reply.HasField("task"):
                answer = await self._artifacts.text_of(reply.message.parts, reply.message.message_id)
                return Status("", reply.message.context_id, "completed", answer)
            return await self._status(reply.task)

        return self._call(send(), cancel)

    def look(self, task_id: str, cancel: Cancel) -> Status:
        async def look() -> Status:
            return await self._status(await (await self._client()).get_task(GetTaskRequest(id=task_id)))

        return self._call(look(), cancel)

    def cancel(self, task_id: str, cancel: Cancel) -> Status:
        async def stop() -> Status:
            return await self._status(await (await self._client()).cancel_task(CancelTaskRequest(id=task_id)))

        return self._call(stop(), cancel)

    def close(self) -> None:
        self._loop.start(self._http.aclose()).result()
        if self._container:
            self._container.close()

    def _call(self, work: Coroutine[Any, Any, T], cancel: Cancel) -> T:
        try:
            return self._loop.call(work, cancel, CALL_SECONDS)
        except Exception as error:
            raise ToolError(f"{self.name}: {str(error)[:500] or type(error).__name__}") from error

    async def _client(self) -> Client:
        bindings = ["JSONRPC", "HTTP+JSON"]
        config = ClientConfig(
            streaming=False, polling=True, httpx_client=self._http, supported_protocol_bindings=bindings
        )
        return ClientFactory(config).create(await self._fresh_card())

    async def _fresh_card(self) -> AgentCard:
        async with self._fetching:
            if time.monotonic() >= self._card_expires:
                fetch = A2ACardResolver(self._http, self._url).get_agent_card
                self._card = self._kept_here(await (self._container.once_up(fetch) if self._container else fetch()))
                self._card_expires = time.monotonic() + self._ctx.settings["a2a.cache.ttl"]
        return self._card

    def _kept_here(self, card: AgentCard) -> AgentCard:
        """A card may choose the path, but not the server. One in a container often names its own inside address."""
        for interface in card.supported_interfaces:
            if (named := origin(interface.url)) == origin(self._url):
                continue
            if named and not self._container and not self._is_redirected:
                self._is_redirected = True
                self._ctx.notify(f"The card of {self.name} names {named[1]:.100}:{named[2]}; its own url is used.")
            own = urlsplit(self._url)
            path = urlsplit(interface.url).path.strip("/") if named else ""
            interface.url = own._replace(path=urlsplit(interface.url).path if path else own.path).geturl()
        return card

    async def _status(self, task: Task) -> Status:
        state = TaskState.Name(task.status.state).removeprefix("TASK_STATE_").lower().replace("_", "-")
        if state == "input-required":
            if self._is_answered(task):
                return Status(task.id, task.context_id, "working")
            self._questions[task.id] = task.status
        parts = list(task.status.message.parts)
        if state not in AT_WORK:
            parts += [part for artifact in task.artifacts for part in artifact.parts]
            parts = parts or next((list(m.parts) for m in reversed(task.history) if m.role == Role.ROLE_AGENT), [])
        return Status(task.id, task.context_id, state, await self._artifacts.text_of(parts, task.id))

    def _is_answered(self, task: Task) -> bool:
        """Until an agent takes up an answer, it goes on reporting its question."""
        old, new = self._answered.get(task.id), task.status
        return bool(old and old.timestamp == new.timestamp and new.message.message_id in ("", old.message.message_id))
