"""The protocol's methods, served on stdin and stdout."""

import asyncio
import os
from itertools import islice
from pathlib import Path
from typing import Any, cast

import acp
from acp import schema
from acp.core import DEFAULT_STDIO_BUFFER_LIMIT_BYTES

from infer.core.messages import Json
from infer.core.version import VERSION
from infer.fronts.acp.editor import Editor
from infer.fronts.acp.session import OpenAgent, Session, explained
from infer.host.conversations.lookup import clock
from infer.host.conversations.store import Store, new_id
from infer.host.settings.layers import Settings
from infer.host.settings.load import load
from infer.host.users import current_user

Servers = list[Any] | None  # the editor's MCP servers

PAGE = 50
INVALID, NOT_FOUND = -32602, -32002
GREETING_DELAY = 0.05  # seconds; editors drop updates for a session until they have handled the reply that names it
CAPABILITIES = {
    "loadSession": True,
    "promptCapabilities": {"image": True, "embeddedContext": True},
    "mcpCapabilities": {"http": True, "sse": True},
    "sessionCapabilities": {"list": {}, "resume": {}, "close": {}},
}


async def serve(settings: Settings, open_agent: OpenAgent) -> None:
    """Until the editor goes away."""
    reader, writer = await acp.stdio_streams(DEFAULT_STDIO_BUFFER_LIMIT_BYTES)
    # The streams hold copies, so neither a stray print nor a child process can touch the protocol.
    os.dup2(2, 1)
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    server = Server(settings, open_agent)
    try:
        await acp.run_agent(cast(acp.Agent, server), writer, reader)
    finally:
        await asyncio.gather(*(session.close() for session in server.sessions.values()))


class Server:
    def __init__(self, settings: Settings, open_agent: OpenAgent) -> None:
        self.sessions: dict[str, Session] = {}
        self._settings, self._open_agent = settings, open_agent
        self._has_forms = False

    def on_connect(self, client: acp.Client) -> None:
        self._client = client

    async def initialize(
        self, client_capabilities: schema.ClientCapabilities | None = None, **_: Any
    ) -> schema.InitializeResponse:
        elicitation = client_capabilities.elicitation if client_capabilities else None
        self._has_forms = bool(elicitation and elicitation.form)
        return schema.InitializeResponse(
            protocol_version=acp.PROTOCOL_VERSION,
            agent_capabilities=schema.AgentCapabilities.model_validate(CAPABILITIES),
            agent_info=schema.Implementation(name="infer", version=VERSION),
            auth_methods=[],
        )

    async def new_session(self, cwd: str, mcp_servers: Servers = None, **_: Any) -> schema.NewSessionResponse:
        session = await self._open(session_id := new_id(), cwd, mcp_servers, is_saved=False)
        return schema.NewSessionResponse(session_id=session_id, modes=session.modes)

    async def load_session(
        self, session_id: str, cwd: str, mcp_servers: Servers = None, **_: Any
    ) -> schema.LoadSessionResponse:
        session = await self._open(session_id, cwd, mcp_servers, is_saved=True)
        await session.replay()
        return schema.LoadSessionResponse(modes=session.modes)

    async def resume_session(
        self, session_id: str, cwd: str, mcp_servers: Servers = None, **_: Any
    ) -> schema.ResumeSessionResponse:
        session = await self._open(session_id, cwd, mcp_servers, is_saved=True)
        return schema.ResumeSessionResponse(modes=session.modes)

    async def list_sessions(
        self, cwd: str | None = None, cursor: str | None = None, **_: Any
    ) -> schema.ListSessionsResponse:
        if cursor and not cursor.isdecimal():
            raise acp.RequestError(INVALID, "The cursor is not one that session/list gave. List again without it.")
        return await asyncio.to_thread(self._page, cwd, int(cursor or 0))

    async def close_session(self, session_id: str, **_: Any) -> None:
        session = self._session(session_id)
        del self.sessions[session_id]
        await session.close()

    async def prompt(self, session_id: str, prompt: list[Any], **_: Any) -> schema.PromptResponse:
        return schema.PromptResponse(stop_reason=await self._session(session_id).prompt(prompt))

    async def cancel(self, session_id: str, **_: Any) -> None:
        if session := self.sessions.get(session_id):
            session.cancel()

    async def set_session_mode(self, session_id: str, mode_id: str, **_: Any) -> None:
        with explained():
            self._session(session_id).set_mode(mode_id)

    def _session(self, session_id: str) -> Session:
        if session_id not in self.sessions:
            raise acp.RequestError(NOT_FOUND, f"The session {session_id} is not open. Load it, or begin a new one.")
        return self.sessions[session_id]

    async def _open(self, session_id: str, cwd: str, servers: Servers, is_saved: bool) -> Session:
        with explained():
            settings = self._settings_in(cwd, servers)
            exists = _store(settings).open(session_id, lambda text: None).updated() is not None
        if session_id in self.sessions:
            await self.close_session(session_id)
        elif is_saved and not exists:
            raise acp.RequestError(NOT_FOUND, f"There is no conversation {session_id}. Begin a new one.")
        editor = Editor(self._client, session_id, self._has_forms)
        session = self.sessions[session_id] = Session(editor, settings, _store(settings), self._open_agent)
        try:
            await session.prepare()
        except acp.RequestError:
            await self.close_session(session_id)
            raise
        asyncio.get_running_loop().call_later(GREETING_DELAY, session.greet)
        return session

    def _settings_in(self, cwd: str, servers: Servers = None) -> Settings:
        if not (os.path.isabs(cwd) and os.path.isdir(cwd)):
            raise acp.RequestError(INVALID, f"There is no folder {cwd} to work in. Give an absolute path.")
        added = {"mcp.servers": [_entry(server) for server in servers]} if servers else {}
        return load(Path(cwd).resolve(), self._settings.env, {**self._settings.flags, **added, "session": ""})

    def _page(self, cwd: str | None, skip: int) -> schema.ListSessionsResponse:
        with explained():
            settings = self._settings_in(cwd) if cwd else self._settings
            found = list(islice(_store(settings).recent(settings.workspace if cwd else None, skip), PAGE + 1))
        sessions = [
            schema.SessionInfo(
                session_id=each.id,
                cwd=cwd or each.workspace or str(settings.workspace),
                title=each.title,
                updated_at=clock(each.updated, exact=True) or None,
            )
            for each in found[:PAGE]
        ]
        return schema.ListSessionsResponse(sessions=sessions, next_cursor=str(skip + PAGE) if found[PAGE:] else None)


def _entry(server: Any) -> Json:
    """An MCP server as the setting `mcp.servers` has it."""
    fields: Json = server.model_dump(include={"name", "type", "url", "headers", "command", "args", "env"})
    pairs = {key: {each["name"]: each["value"] for each in fields[key]} for key in ("headers", "env") if key in fields}
    return fields | pairs | ({"command": [fields["command"]]} if "command" in fields else {})


def _store(settings: Settings) -> Store:
    return Store(settings, current_user(settings).name)
