"""One conversation with `copilot`, whose tools are ours and wait for our results."""

import asyncio
import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import copilot
from copilot import session_events as events
from copilot.session import BlobAttachment

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import ModelError
from infer.core.events import Event, Retry
from infer.core.messages import Json, Message
from infer.core.model import Request
from infer.core.tools import Tool
from infer.models.endpoint import Endpoint
from infer.models.failures import failure
from infer.models.subscriptions.copilot.client import SIGNED_OUT, Client
from infer.models.subscriptions.program import Inbox, OutOfStep, empty_folder, inline_images
from infer.models.wire.draft import Draft

# The SDK's "empty" mode sets much the same, but it also hides the keychain, where the sign-in is.
NOTHING_OF_ITS_OWN: Json = {
    "available_tools": ["custom:*"],
    "skip_custom_instructions": True,
    "skip_embedding_retrieval": True,
    "custom_agents_local_only": True,
    **{feature: {"enabled": False} for feature in ("infinite_sessions", "large_output", "memory", "tool_search")},
    "enable_config_discovery": False,
    "enable_file_hooks": False,
    "enable_host_git_operations": False,
    "enable_on_demand_instruction_discovery": False,
    "enable_session_store": False,
    "enable_session_telemetry": False,
    "enable_skills": False,
}


class CopilotSession:
    def __init__(self, settings: Settings, endpoint: Endpoint, request: Request) -> None:
        self._endpoint = endpoint
        self._request = request
        self._inbox: Inbox[object] = Inbox(settings, "copilot")
        self._results: dict[str, Future[Message]] = {}
        self._untaken: set[str] = set()
        self._session: copilot.CopilotSession | None = None
        self._client = Client(settings, endpoint)
        self._configuration = tempfile.TemporaryDirectory(dir=empty_folder(settings))

    def say(self, prompt: Message, cancel: Cancel) -> None:
        if not self._session:
            self._client.start(cancel)
            self._session = self._client.call(self._client.sdk.create_session(**self._options()), cancel)
        images: list[Any] = [
            BlobAttachment(type="blob", mimeType=kind, data=data) for kind, data in inline_images(prompt)
        ]
        self._client.call(self._session.send(prompt["content"], attachments=images), cancel)

    def hand_on(self, results: list[Message]) -> None:
        self._untaken = {result["tool_call_id"] for result in results}
        for result in results:
            self._result_of(result["tool_call_id"]).set_result(result)

    def read(self, show: Callable[[Event], None], cancel: Cancel) -> Draft:
        draft = Draft(show)
        while True:
            match self._next(cancel):
                case events.AssistantMessageDeltaData(delta_content=text):
                    draft.say(text)
                case events.AssistantReasoningDeltaData(delta_content=text):
                    draft.think(text)
                case events.AssistantTurnRetryData():
                    draft = Draft(show)
                    show(Retry("GitHub Copilot began its reply again.", 0))
                case events.AssistantUsageData() as used:
                    counts = used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens
                    draft.count(*(int(count or 0) for count in counts))
                    draft.cut_off = used.finish_reason == "length"
                case events.AssistantMessageData() as message:
                    if message.content and not draft.text:
                        draft.say(message.content)
                    for asked in message.tool_requests or ():
                        draft.call(asked.tool_call_id, asked.name, asked.arguments)
                    if draft.calls or draft.cut_off:
                        return draft
                case events.SessionIdleData():
                    return draft

    def close(self) -> None:
        """Our log is the record, so its copy of the conversation is deleted."""
        session = self._session
        self._client.close(*(session.abort(), self._client.sdk.delete_session(session.session_id)) if session else ())
        self._configuration.cleanup()

    def _next(self, cancel: Cancel) -> object:
        match event := self._inbox.take(cancel):
            case events.AssistantTurnStartData() | events.SessionIdleData() if self._untaken:
                raise OutOfStep
            case events.SessionErrorData(error_type="authentication") if not self._endpoint.url:
                raise ModelError(SIGNED_OUT)
            case events.SessionErrorData(message=reason, status_code=status):
                raise failure(self._endpoint, reason, status or 0)
        return event

    def _options(self) -> Json:
        request, endpoint = self._request, self._endpoint
        return NOTHING_OF_ITS_OWN | {
            "model": endpoint.model,
            "config_directory": self._configuration.name,  # no switch covers the user's own hooks and MCP servers
            "client_name": "infer",
            "system_message": {"mode": "replace", "content": request.system},
            "tools": list(map(self._tool, request.tools)),
            "reasoning_effort": request.thinking if request.thinking in ("low", "medium", "high") else None,
            "provider": {"base_url": endpoint.url, "api_key": endpoint.key} if endpoint.url else None,
            "streaming": True,
            "on_event": lambda event: self._inbox.put(event.data),
        }

    def _tool(self, tool: Tool) -> copilot.Tool:
        return copilot.Tool(
            tool.name,
            tool.description,
            self._await,
            tool.parameters,
            overrides_built_in_tool=True,
            skip_permission=True,
        )

    async def _await(self, call: copilot.ToolInvocation) -> copilot.ToolResult:
        result = await asyncio.wrap_future(self._result_of(call.tool_call_id))
        del self._results[call.tool_call_id]
        self._untaken.discard(call.tool_call_id)
        images = [copilot.ToolBinaryResult(data, kind) for kind, data in inline_images(result)]
        return copilot.ToolResult(result["content"], binary_results_for_llm=images or None)

    def _result_of(self, call_id: str) -> Future[Message]:
        """Either side may be the first to ask."""
        return self._results.setdefault(call_id, Future())
