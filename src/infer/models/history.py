"""A conversation as any provider accepts it, whichever models wrote it. Encoders get nothing else."""

import json
import zlib
from collections.abc import Sequence

from infer.core.errors import ToolError
from infer.core.messages import Call, Message, calls_of, images_of, text_of
from infer.core.model import Request
from infer.core.tools import Tool
from infer.models.endpoint import Endpoint

MAX_NAME = 64
MAX_ID = 40


class History:
    """Fits requests to one endpoint. A request that extends the last costs only its new messages."""

    def __init__(self, endpoint: Endpoint, replay_from: float = 0) -> None:
        self._endpoint = endpoint
        self._replay_from = replay_from
        self._tools: tuple[Sequence[Tool], Sequence[Tool]] = (), ()  # as given, and as fitted
        self._forget()

    def fit(self, request: Request) -> Request:
        """Every message has text for `content`. Names and ids are safe, ids unique, and arguments valid JSON objects.

        `reasoning` and `replay` are there only on what this very model wrote since the time `replay_from`.
        A result always has its tool's `name`.
        """
        if request.messages[: len(self._given)] != self._given:
            self._forget()
        for message in request.messages[len(self._given) :]:
            self._fitted.append(self._fit(message))
            self._given.append(message)
        if request.tools != self._tools[0]:
            self._tools = request.tools, [tool._replace(name=safe_name(tool.name)) for tool in request.tools]
        return request._replace(messages=self._fitted[:], tools=self._tools[1])

    def _forget(self) -> None:
        self._given: list[Message] = []
        self._fitted: list[Message] = []
        self._used: set[str] = set()
        self._answering: dict[str, list[Call]] = {}

    def _fit(self, message: Message) -> Message:
        fitted = {"role": message["role"], "content": text_of(message)}
        if message["role"] == "tool":
            call = self._answering[message["tool_call_id"]].pop(0)
            fitted |= {"tool_call_id": call.id, "name": call.name, "error": bool(message.get("error"))}
        for given in calls_of(message):
            call = Call(_safe_id(given.id, self._endpoint, self._used), safe_name(given.name), _valid_arguments(given))
            self._answering.setdefault(given.id, []).append(call)
            fitted["tool_calls"] = [*fitted.get("tool_calls", ()), call.as_json()]
        if images := self._pictures(message):
            fitted["images"] = images
        if message.get("model") == self._endpoint.id and message.get("time", 0) >= self._replay_from:
            fitted |= {key: message[key] for key in ("reasoning", "replay") if key in message}
        return fitted

    def _pictures(self, message: Message) -> list[str]:
        """A whole video takes the place of its frames, unless compaction has masked them."""
        images = images_of(message)
        match message.get("video"):
            case {"url": str(url), "frames": int(frames)} if url and frames <= len(images) and self._takes_video():
                return [url, *images[frames:]]
        return images

    def _takes_video(self) -> bool:
        wire, form = self._endpoint.provider.wire, self._endpoint.options.get("video")
        return form != "frames" if wire == "gemini" else wire == "chat" and form == "whole"


def restore_names(reply: Message, request: Request) -> None:
    for function in (call["function"] for call in reply.get("tool_calls", ())):
        meant = (tool.name for tool in request.tools if safe_name(tool.name) == function["name"])
        function["name"] = next(meant, function["name"])


def safe_name(name: str) -> str:
    if _is_safe(name, MAX_NAME) and not name[0].isdigit():
        return name
    letters = "".join(letter if _is_safe(letter, 1) else "_" for letter in name[: MAX_NAME - 10])
    return f"{'_' * letters[:1].isdigit()}{letters}_{_digest(name)}"


def _safe_id(call_id: str, endpoint: Endpoint, used: set[str]) -> str:
    """Depends only on the calls before it, so that a request still extends the last."""
    nine_letters = endpoint.dialect.nine_letter_ids
    fits = _is_safe(call_id, MAX_ID) and (not nine_letters or (len(call_id) == 9 and call_id.isalnum()))
    while not fits or call_id in used:
        call_id, fits = f"c{_digest(f'{call_id}{len(used)}')}", True
    used.add(call_id)
    return call_id


def _is_safe(text: str, limit: int) -> bool:
    return len(text) <= limit and text.isascii() and text.replace("_", "a").replace("-", "a").isalnum()


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def _valid_arguments(call: Call) -> str:
    try:
        return json.dumps(call.arguments, ensure_ascii=False, allow_nan=False)
    except (ToolError, ValueError):
        return "{}"
