"""An agent built on the A2A SDK, under uvicorn on loopback. As a program, it stands in for `docker run`."""

import asyncio
import json
import os
import socket
import sys
import threading
from pathlib import Path

import uvicorn
from a2a.helpers.proto_helpers import new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill, Part
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route


class Agent(AgentExecutor):
    def __init__(self, port=0, claims=""):
        self.socket = socket.create_server(("127.0.0.1", port))
        self.url = f"http://127.0.0.1:{self.socket.getsockname()[1]}"
        self.release, self.seen, self.links = threading.Event(), [], []
        self.card = AgentCard(
            name="Greeter",
            description="Greets.",
            version="1",
            default_input_modes=["text/plain"],
            default_output_modes=["text/plain"],
            skills=[AgentSkill(id="greet", name="Greeting people", description="Says hello.", tags=["words"])],
            capabilities=AgentCapabilities(),
            supported_interfaces=[
                AgentInterface(url=f"{claims or self.url}/rpc", protocol_binding="JSONRPC", protocol_version="1.0")
            ],
        )
        handler = DefaultRequestHandler(agent_executor=self, task_store=InMemoryTaskStore(), agent_card=self.card)
        routes = [*create_agent_card_routes(self.card), *create_jsonrpc_routes(handler, "/rpc")]
        self.app = Starlette(routes=[*routes, Route("/report.txt", lambda request: PlainTextResponse("the report"))])
        config = uvicorn.Config(self.serve, interface="asgi3", log_level="critical", timeout_graceful_shutdown=0)
        self.server = uvicorn.Server(config)

    async def serve(self, scope, receive, send):
        if scope["type"] == "http":
            self.seen.append((scope["path"], dict(scope["headers"])))
        await self.app(scope, receive, send)

    async def execute(self, context, event_queue):
        text = context.get_user_input()
        if text == "hello":
            return await event_queue.enqueue_event(new_text_message("Hello back"))
        if not context.current_task:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        updater = TaskUpdater(event_queue, context.task_id, context.context_id)
        if text == "book":
            return await updater.requires_input(updater.new_agent_message([Part(text="Which day?")]))
        await updater.start_work()
        while text == "slow" and not self.release.is_set():
            await asyncio.sleep(0.01)
        parts = [Part(text=f"{'Resumed' if context.current_task else 'Did'} {text}")]
        if text == "files":
            parts += [Part(raw=b"\0\1", filename="../../.bashrc"), *(Part(url=link) for link in self.links)]
        await updater.add_artifact(parts)
        return await updater.complete()

    async def cancel(self, context, event_queue):
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


if __name__ == "__main__":
    Path.home().joinpath("docker.json").write_text(json.dumps({"words": sys.argv[1:], "env": dict(os.environ)}))
    agent = Agent(int(sys.argv[sys.argv.index("--publish") + 1].split(":")[1]), claims="http://localhost:8080")
    agent.server.run([agent.socket])
