"""A request in OpenAI's Responses format. Nothing is stored at the vendor, so each holds the whole conversation."""

from infer.core.messages import Json, Message
from infer.core.model import Request
from infer.host.http import HttpRequest
from infer.models.endpoint import Endpoint
from infer.models.wire.outline import parts_of
from infer.models.wire.parts import bearer, declared, get, post, reply_limit
from infer.models.wire.responses import gpt
from infer.models.wire.strict import strict_schema

MIN_OUTPUT = 16


def encode(endpoint: Endpoint, request: Request) -> HttpRequest:
    model, options = endpoint.model, endpoint.options
    body: Json = {"model": model, "stream": True, "store": False} | gpt.reasoning_fields(model, request.thinking)
    if limit := reply_limit(endpoint, request):
        body["max_output_tokens"] = max(limit, MIN_OUTPUT)
    if options.get("temperature") is not None and gpt.takes_temperature(model, request.thinking):
        body["temperature"] = options["temperature"]
    if gpt.has_strict_output(model) and (schema := strict_schema(request.schema)):
        body["text"] = {"format": {"type": "json_schema", "name": "answer", "strict": True, "schema": schema}}
    if request.tools:
        # Strict is the default here, and would make every optional parameter required.
        body["tools"] = [{"type": "function", **declared(tool), "strict": False} for tool in request.tools]
    if request.system:
        body["instructions"] = request.system
    body["input"] = [item for message in request.messages for item in _items(message)]
    return post(endpoint, endpoint.url_of("/responses"), bearer(endpoint.key), body)


def models_request(endpoint: Endpoint) -> HttpRequest:
    return get(endpoint, endpoint.url_of("/models"), bearer(endpoint.key))


def _items(message: Message) -> list[Json]:
    if message["role"] == "assistant":
        return [_item(part) for part in parts_of(message)]
    if message["role"] == "tool":
        return [{"type": "function_call_output", "call_id": message["tool_call_id"], "output": _content(message)}]
    return [{"type": "message", "role": message["role"], "content": _content(message)}]


def _item(part: Json) -> Json:
    """Calls and texts go without their item ids, which would tie them to reasoning that may have been dropped."""
    if call := part.get("call"):
        return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.raw_arguments}
    phase = {"phase": part["phase"]} if "phase" in part else {}
    return part.get("keep") or {"type": "message", "role": "assistant", "content": part["text"], **phase}


def _content(message: Message) -> str | list[Json]:
    text: str = message["content"]
    images = [{"type": "input_image", "image_url": url, "detail": "auto"} for url in message.get("images", ())]
    return [{"type": "input_text", "text": text}, *images] if text and images else images or text
