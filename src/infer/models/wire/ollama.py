"""Ollama. Its /v1 silently cuts a prompt to the server's default context, so long ones go to its own /api/chat.

Short ones stay on /v1: asking for a larger context reloads the model, and takes memory.
"""

import json
from collections.abc import Iterable
from itertools import chain

from infer.core.messages import Json, Message, calls_of
from infer.core.model import Request
from infer.core.tokens import request_tokens
from infer.host.http import HttpRequest
from infer.models.endpoint import Endpoint
from infer.models.wire import chat
from infer.models.wire.draft import Draft, StreamError
from infer.models.wire.parts import post, reply_limit, split_data_url, without_none
from infer.models.wire.sse import lines

SURELY_FITS = 1500  # tokens; the smallest default context is 2,048


def encode(endpoint: Endpoint, request: Request) -> HttpRequest:
    if endpoint.url.rstrip("/").endswith("/v1") or request_tokens(request) <= SURELY_FITS:
        return chat.encode(_compatible(endpoint), request)
    options = {
        "num_ctx": endpoint.options.get("context_size") or endpoint.provider.window,
        "num_predict": reply_limit(endpoint, request),
        "temperature": endpoint.options.get("temperature"),
    }
    body: Json = {"model": endpoint.model, "truncate": False, "shift": False, "tools": chat.tool_definitions(request)}
    body["options"] = without_none(options)
    if request.thinking:
        takes_levels = "gpt-oss" in endpoint.model and request.thinking not in ("on", "off")
        body["think"] = request.thinking if takes_levels else request.thinking != "off"
    if request.schema and not request.tools:
        body["format"] = request.schema
    body["messages"] = [{"role": "system", "content": request.system}, *map(_message, request.messages)]
    return post(endpoint, endpoint.url_of("/api/chat"), chat.authorization(endpoint), body)


def models_request(endpoint: Endpoint) -> HttpRequest:
    return chat.models_request(_compatible(endpoint))


def _compatible(endpoint: Endpoint) -> Endpoint:
    return endpoint._replace(url=endpoint.url_of("/v1"))


def _message(message: Message) -> Json:
    fields = {
        "thinking": message.get("reasoning"),
        "images": [split_data_url(url)[1] for url in message.get("images", ())],
        "tool_calls": [{"function": {"name": call.name, "arguments": call.arguments}} for call in calls_of(message)],
        "tool_name": message.get("name"),
    }
    return {"role": message["role"], "content": message["content"]} | {
        key: each for key, each in fields.items() if each
    }


def decode(chunks: Iterable[bytes], draft: Draft) -> None:
    chunks = iter(chunks)
    first = next(chunks, b"")
    if not first.startswith(b"{"):
        chat.decode(chain([first], chunks), draft)
        return
    for event in map(json.loads, filter(None, lines(chain([first], chunks)))):
        if "error" in event:
            raise StreamError(event)
        message = event["message"]
        if message.get("thinking"):
            draft.think(message["thinking"])
        draft.say(message.get("content", ""))
        for each in message.get("tool_calls") or ():
            draft.call(each.get("id", ""), each["function"]["name"], json.dumps(each["function"].get("arguments")))
        if event.get("done"):
            draft.finished, draft.cut_off = True, event.get("done_reason") == "length"
            draft.count(event.get("prompt_eval_count", 0), event.get("eval_count", 0))
