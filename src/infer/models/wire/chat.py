"""OpenAI's Chat Completions, and the many servers that imitate it."""

import json
from collections.abc import Iterable
from typing import Any

from infer.core.errors import ToolError
from infer.core.messages import Call, Json, Message, calls_of, images_of, text_of
from infer.core.model import Request
from infer.host.http import HttpRequest, json_bytes
from infer.models.endpoint import Endpoint
from infer.models.wire.draft import Draft, DraftCall, StreamError
from infer.models.wire.sse import DONE, json_events


def encode(endpoint: Endpoint, request: Request) -> HttpRequest:
    options = endpoint.options
    body: Json = {"model": endpoint.model, "stream": True, "stream_options": {"include_usage": True}}
    body |= {key: options[key] for key in ("temperature", "max_tokens") if options.get(key) is not None}
    if request.tools:
        functions = ({"name": t.name, "description": t.description, "parameters": t.parameters} for t in request.tools)
        body["tools"] = [{"type": "function", "function": function} for function in functions]
    body |= options.get("extra_body", {})
    system = [{"role": "system", "content": request.system}] if request.system else []
    body["messages"] = [*system, *map(_message, request.messages)]
    headers = {"Content-Type": "application/json"} | (
        {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    )
    return HttpRequest(endpoint.url_of("/chat/completions"), headers | options.get("headers", {}), json_bytes(body))


def _message(message: Message) -> Json:
    text = text_of(message)
    if message["role"] == "tool":
        return {"role": "tool", "tool_call_id": message["tool_call_id"], "content": text}
    if calls := calls_of(message):
        return {"role": "assistant", "content": text or None, "tool_calls": [_valid(call).as_json() for call in calls]}
    if images := images_of(message):
        parts = [{"type": "image_url", "image_url": {"url": url}} for url in images]
        return {"role": "user", "content": [{"type": "text", "text": text}, *parts] if text else parts}
    return {"role": message["role"], "content": text}


def _valid(call: Call) -> Call:
    """Servers parse the arguments of earlier calls, and fail on broken ones."""
    try:
        return call._replace(raw_arguments=json.dumps(call.arguments, ensure_ascii=False))
    except ToolError:
        return call._replace(raw_arguments="{}")


def decode(chunks: Iterable[bytes], draft: Draft) -> None:
    calls: dict[object, DraftCall] = {}
    may_be_answer = False
    for event in json_events(chunks):
        if event is DONE:
            draft.finished = True
            continue
        if event.get("error") or event.get("object") == "error":
            raise StreamError(event)
        for choice in (event.get("choices") or ())[:1]:
            delta = choice.get("delta") or choice.get("message") or {}
            if reasoning := delta.get("reasoning_content") or delta.get("reasoning"):
                draft.think(reasoning)
                may_be_answer = True
            if content := delta.get("content") or delta.get("refusal"):
                _read_content(content, draft)
            for piece in delta.get("tool_calls") or ():
                _read_call(piece, calls, draft)
            if choice.get("finish_reason") or "message" in choice:
                _finish(choice, draft)
        if usage := event.get("usage"):
            _count(usage, draft)
    # Some local models put their whole answer in the reasoning field.
    if may_be_answer and draft.finished and not (draft.text or draft.calls or draft.cut_off):
        draft.say("".join(draft.reasoning))


def _read_content(content: str | list[Json], draft: Draft) -> None:
    if isinstance(content, str):
        draft.say(content)
        return
    for part in content:
        if part["type"] == "text":
            draft.say(part["text"])
        elif part["type"] == "thinking":
            draft.think(text_of({"content": part["thinking"]}))


def _read_call(piece: Json, calls: dict[object, DraftCall], draft: Draft) -> None:
    """Servers repeat ids and names, blank them, count from 1, or give every call index 0."""
    function = piece.get("function") or {}
    call = calls.get(piece.get("index"))
    if call is None or (piece.get("id") and call.id and piece["id"] != call.id):
        call = calls[piece.get("index")] = DraftCall()
        draft.calls.append(call)
    call.id = call.id or str(piece.get("id") or "")
    call.name = call.name or str(function.get("name") or "")
    arguments: Any = function.get("arguments") or ""
    call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))


def _finish(choice: Json, draft: Draft) -> None:
    reason = choice.get("finish_reason")
    if reason == "error":
        raise StreamError(choice.get("error") or "The reply ended with an error.")
    if reason == "content_filter":
        raise StreamError({"code": 400, "message": "The provider's content filter stopped the reply."})
    draft.finished = True
    draft.cut_off = reason in ("length", "model_length")


def _count(usage: Json, draft: Draft) -> None:
    prompt, details = usage.get("prompt_tokens") or 0, usage.get("prompt_tokens_details") or {}
    # xAI leaves reasoning out of completion_tokens, but not out of the total.
    output = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - prompt)
    cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or usage.get("cached_tokens") or 0
    draft.count(prompt, output, cached, details.get("cache_write_tokens") or 0)
