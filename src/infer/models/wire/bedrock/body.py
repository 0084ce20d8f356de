"""A Converse request. The format is one for all models, but each family refuses some of it."""

import json

from infer.core.messages import Json, Message, calls_of
from infer.core.model import Request
from infer.core.tools import Tool
from infer.models.endpoint import Endpoint
from infer.models.wire import claude
from infer.models.wire.parts import merge_roles, reply_limit, split_data_url, without_none
from infer.models.wire.strict import strict_schema

EMPTY = {"text": "(empty)"}  # blank text is refused
CACHE_POINT = {"cachePoint": {"type": "default"}}
WITH_SCHEMAS = ((4, 5), (4, 6))  # the Claudes whose structured output Converse is known to offer


def body_of(endpoint: Endpoint, request: Request) -> Json:
    model = endpoint.model
    turns = merge_roles((_turn(message, model, bool(request.tools)) for message in request.messages), "content")
    for turn in turns:
        turn["content"].sort(key=lambda block: "toolResult" not in block)  # results must lead their turn
    system = _text(request.system)
    tools = [_tool(tool) for tool in request.tools]
    if not request.aside:
        for blocks in _cached(model, tools, system, turns):
            blocks.append(CACHE_POINT)
    body = {"system": system, "toolConfig": tools and {"tools": tools}, **_settings(endpoint, request)}
    return {key: value for key, value in body.items() if value} | {"messages": turns}


def _cached(model: str, tools: list[Json], system: list[Json], turns: list[Json]) -> list[list[Json]]:
    """At most four lists that end in a cache point. Nova refuses one among the tools or after a result."""
    if claude.version(model) >= (3, 7) or "claude-3-5-haiku" in model:
        asked = [turn["content"] for turn in turns if turn["role"] == "user"]
        return [blocks for blocks in (tools, system, *asked[-2:]) if blocks]
    return [system] if system and "amazon.nova" in model else []


def _tool(tool: Tool) -> Json:
    description = tool.description or tool.name
    return {"toolSpec": {"name": tool.name, "description": description, "inputSchema": {"json": tool.parameters}}}


def _turn(message: Message, model: str, has_tools: bool) -> Json:
    """Calls and results are refused in a request without tools, so there they are told in words."""
    if message["role"] == "assistant":
        return {"role": "assistant", "content": _reply(message) if has_tools else _reply_in_words(message)}
    text, images = _text(message["content"]), [_image(url) for url in message.get("images", ())]
    if message["role"] != "tool":
        blocks = text + images or [EMPTY]
    elif not has_tools:
        blocks = [{"text": f"[Result of {message['name']}]\n{message['content']}"}, *images]
    elif "claude" in model or "amazon.nova" in model:
        status = "error" if message["error"] else "success"
        blocks = [_result(message, content=text + images or [EMPTY], status=status)]
    else:
        blocks = [_result(message, content=text or [EMPTY]), *images]
    return {"role": "user", "content": blocks}


def _result(message: Message, **fields: object) -> Json:
    return {"toolResult": {"toolUseId": message["tool_call_id"], **fields}}


def _reply(message: Message) -> list[Json]:
    uses = [{"toolUseId": call.id, "name": call.name, "input": call.arguments} for call in calls_of(message)]
    blocks = _text(message["content"]) + [{"toolUse": use} for use in uses]
    if blocks:
        for thought in reversed(message.get("replay", {}).get("thoughts", ())):
            blocks.insert(thought["after"], {"reasoningContent": thought["content"]})
    return blocks


def _reply_in_words(message: Message) -> list[Json]:
    calls = [{"text": f"[Called {call.name} with {call.raw_arguments}]"} for call in calls_of(message)]
    return _text(message["content"]) + calls


def _text(text: str) -> list[Json]:
    return [{"text": text}] if text.strip() else []


def _image(url: str) -> Json:
    if not url.startswith("data:"):
        return {"text": f"[Image at {url}]"}
    media_type, data = split_data_url(url)
    return {"image": {"format": media_type.removeprefix("image/"), "source": {"bytes": data}}}


def _settings(endpoint: Endpoint, request: Request) -> Json:
    model, options = endpoint.model, endpoint.options
    limit, temperature = reply_limit(endpoint, request), options.get("temperature")
    effort = "medium" if request.thinking == "on" else request.thinking
    fields: Json = {}
    if claude.version(model) > (0, 0):
        fields = claude.settings(endpoint, request)
        limit, temperature = fields.pop("max_tokens"), fields.pop("temperature", None)
    elif "nova-2" in model and effort not in ("", "off"):
        fields = {"reasoningConfig": {"type": "enabled", "maxReasoningEffort": effort}}
        if effort == "high":
            limit = temperature = None  # refused at this effort
    elif "gpt-oss" in model and effort:
        fields = {"reasoning_effort": "low" if effort == "off" else effort}
    return {
        "inferenceConfig": without_none({"maxTokens": limit, "temperature": temperature}),
        "additionalModelRequestFields": fields,
        "outputConfig": _output(model, request.schema),
    }


def _output(model: str, schema: Json | None) -> Json:
    if claude.version(model) not in WITH_SCHEMAS or not (strict := strict_schema(schema)):
        return {}
    structure = {"jsonSchema": {"name": "answer", "schema": json.dumps(strict)}}
    return {"textFormat": {"type": "json_schema", "structure": structure}}
