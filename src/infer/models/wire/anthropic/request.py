"""A request in Anthropic's Messages format."""

from infer.core.messages import Json, Message, calls_of
from infer.core.model import Request
from infer.host.http import HttpRequest
from infer.models.endpoint import Endpoint
from infer.models.wire import claude
from infer.models.wire.outline import parts_of
from infer.models.wire.parts import declared, get, merge_roles, overlay, post, split_data_url, with_query
from infer.models.wire.strict import strict_schema

EMPTY = {"type": "text", "text": "(empty)"}


def encode(endpoint: Endpoint, request: Request) -> HttpRequest:
    body: Json = {"model": endpoint.model, "stream": True} | claude.settings(endpoint, request)
    if claude.version(endpoint.model) >= claude.STRICT_OUTPUT and (schema := strict_schema(request.schema)):
        body = overlay(body, {"output_config": {"format": {"type": "json_schema", "schema": schema}}})
    body |= _tools(request)
    if system := _text(request.system):
        body["system"] = system
    body["messages"] = merge_roles(map(_message, request.messages), "content")
    _mark_for_cache(body, request)
    return post(endpoint, _url(endpoint, "/messages"), _headers(endpoint), body)


def models_request(endpoint: Endpoint) -> HttpRequest:
    return get(endpoint, with_query(_url(endpoint, "/models"), "limit=1000"), _headers(endpoint))


def _url(endpoint: Endpoint, path: str) -> str:
    base, mark, query = endpoint.url.partition("?")
    return f"{base.rstrip('/').removesuffix('/messages').removesuffix('/v1')}/v1{path}{mark}{query}"


def _headers(endpoint: Endpoint) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01"} | ({"x-api-key": endpoint.key} if endpoint.key else {})


def _tools(request: Request) -> Json:
    if request.tools:
        return {"tools": [declared(tool, "input_schema") for tool in request.tools]}
    # Some servers refuse a history of calls unless tools are declared.
    called = dict.fromkeys(call.name for message in request.messages for call in calls_of(message))
    tools = [{"name": name, "input_schema": {"type": "object"}} for name in called]
    return {"tools": tools, "tool_choice": {"type": "none"}} if tools else {}


def _message(message: Message) -> Json:
    if message["role"] == "assistant":
        return {"role": "assistant", "content": [_block(part) for part in parts_of(message)]}
    content = [*_text(message["content"]), *map(image_block, message.get("images", ()))] or [EMPTY]
    if message["role"] == "tool":
        result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": content}
        content = [result | {"is_error": True} if message["error"] else result]
    return {"role": "user", "content": content}


def _block(part: Json) -> Json:
    if call := part.get("call"):
        return {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
    return part.get("keep") or {"type": "text", "text": part["text"]}


def _text(text: str) -> list[Json]:
    return [{"type": "text", "text": text}] if text.strip() else []


def image_block(url: str) -> Json:
    if not url.startswith("data:"):
        return {"type": "image", "source": {"type": "url", "url": url}}
    media_type, data = split_data_url(url)
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def _mark_for_cache(body: Json, request: Request) -> None:
    """Four marks are allowed: the tools, the system prompt, the end of the previous request and the end of this one.

    Nothing will extend an aside, so its end is not worth the price of a write.
    """
    ends = [message["content"] for message in body["messages"] if message["role"] == "user"][-2:]
    for blocks in filter(None, [body.get("tools"), body.get("system"), *(ends[:-1] if request.aside else ends)]):
        blocks[-1] = blocks[-1] | {"cache_control": {"type": "ephemeral"}}
