"""Google's generateContent, streamed."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile, tee
from urllib.parse import quote

from infer.core.messages import Json, Message, calls_of
from infer.core.model import Request
from infer.host.http import HttpRequest
from infer.models.endpoint import Endpoint
from infer.models.wire.draft import Draft, StreamError
from infer.models.wire.parts import bare, declared, get, post, reply_limit, split_data_url, with_query, without_none
from infer.models.wire.sse import DONE, json_events

UNSIGNED = "skip_thought_signature_validator"  # Google's stand-in for a call that Gemini did not write
BUDGETS = {"off": 0, "on": -1, "low": 1024, "medium": 8192, "high": 24576}
LEAST_PRO_BUDGET = 128
NEWEST = float("inf")
SLIPS = ("MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "OTHER")  # another try may not slip


def encode(endpoint: Endpoint, request: Request) -> HttpRequest:
    body: Json = {"contents": list(_contents(request.messages, _version(endpoint.model)))}
    if request.system:
        body["systemInstruction"] = {"role": "user", "parts": [{"text": request.system}]}
    if request.tools:
        tools = (tool._replace(parameters=bare(tool.parameters)) for tool in request.tools)
        functions = [declared(tool, "parametersJsonSchema") for tool in tools]
        body["tools"] = [{"functionDeclarations": functions}]
    body["generationConfig"] = _generation(endpoint, request)
    model = quote(endpoint.model if "/" in endpoint.model else f"models/{endpoint.model}")
    url = _url(endpoint, f"{model}:streamGenerateContent", "alt=sse")
    return post(endpoint, url, _headers(endpoint), body)


def models_request(endpoint: Endpoint) -> HttpRequest | None:
    return get(endpoint, _url(endpoint, "models", "pageSize=1000"), _headers(endpoint))


def _url(endpoint: Endpoint, path: str, query: str) -> str:
    """Unless the base URL names a version it is v1beta, the only one with aliases such as gemini-flash-latest."""
    versioned = endpoint.address.rstrip("/").endswith(("/v1", "/v1beta", "/v1alpha"))
    return with_query(endpoint.url_of(f"/{path}" if versioned else f"/v1beta/{path}"), query)


def _headers(endpoint: Endpoint) -> dict[str, str]:
    return {"x-goog-api-key": endpoint.key} if endpoint.key else {}


def _version(model: str) -> float:
    """2.5 for gemini-2.5-flash, the newest for an alias such as gemini-flash-latest, and 0 for no Gemini."""
    _, gemini, name = model.partition("gemini-")
    number = name.partition("-")[0]
    return float(number) if number.replace(".", "", 1).isdecimal() else NEWEST if gemini else 0


def _generation(endpoint: Endpoint, request: Request) -> Json:
    config = {
        "temperature": endpoint.options.get("temperature"),
        "maxOutputTokens": reply_limit(endpoint, request),
        "thinkingConfig": _thinking(endpoint.model, request.thinking),
    }
    takes_schema = _version(endpoint.model) >= (3 if request.tools else 2.5)
    # References are accepted only if they have no siblings and form no required cycle.
    if request.schema and takes_schema and '"$ref"' not in json.dumps(request.schema):
        config |= {"responseMimeType": "application/json", "responseJsonSchema": bare(request.schema)}
    return without_none(config)


def _thinking(model: str, thinking: str) -> Json | None:
    """A model that cannot stop thinking is asked for the least that it accepts."""
    version, pro = _version(model), "-pro" in model
    if not thinking or version < 2.5 or "-image" in model:
        return None
    shown = {} if thinking == "off" else {"includeThoughts": True}
    if version < 3:
        return shown | {"thinkingBudget": BUDGETS[thinking] or (LEAST_PRO_BUDGET if pro else 0)}
    levels = {
        "off": "minimal" if "-flash" in model and version < 3.7 else "low",
        "on": "high",
        "medium": "high" if pro and version == 3 else "medium",
    }
    return shown | {"thinkingLevel": levels.get(thinking, thinking).upper()}


def _contents(messages: list[Message], version: float) -> Iterator[Json]:
    """The results of one step are one content, with a part for each call and no other."""
    for role, group in groupby(messages, lambda message: message["role"]):
        run = list(group)
        if role == "assistant":
            if parts := [part for message in run for part in _reply(message, version)]:
                yield {"role": "model", "parts": parts}
        elif role == "tool":
            yield {"role": "user", "parts": [_result(message, version) for message in run]}
            if version < 3 and (images := [image for message in run for image in _images(message)]):
                yield {"role": "user", "parts": images}
        else:
            parts = [part for message in run for part in (*_text(message), *_images(message))]
            yield {"role": "user", "parts": parts or [{"text": "(empty)"}]}


def _reply(message: Message, version: float) -> Iterator[Json]:
    signatures = message.get("replay", {})
    calls = calls_of(message)
    if "text" in signatures and (message["content"] or calls):
        yield {"text": message["content"], "thoughtSignature": signatures["text"]}
    else:
        yield from _text(message)
    for place, call in enumerate(calls):
        function = {"name": call.name, "args": call.arguments} | ({"id": call.id} if version >= 3 else {})
        signature = signatures.get(str(place), UNSIGNED if version >= 3 and place == 0 else "")
        yield {"functionCall": function} | ({"thoughtSignature": signature} if signature else {})


def _result(message: Message, version: float) -> Json:
    result = {"name": message["name"], "response": {"error" if message["error"] else "output": message["content"]}}
    if version >= 3:
        result["id"] = message["tool_call_id"]
        if images := _images(message):
            result["parts"] = images
    return {"functionResponse": result}


def _text(message: Message) -> list[Json]:
    return [{"text": message["content"]}] if message["content"] else []


def _images(message: Message) -> list[Json]:
    return [_image(url) for url in message.get("images", ())]


def _image(url: str) -> Json:
    if not url.startswith("data:"):
        return {"fileData": {"fileUri": url}}
    media_type, data = split_data_url(url)
    return {"inlineData": {"mimeType": media_type, "data": data}}


def decode(chunks: Iterable[bytes], draft: Draft) -> None:
    chunks, seen = tee(chunks)
    for event in takewhile(lambda event: event is not DONE, json_events(chunks)):
        for response in event if isinstance(event, list) else [event]:
            _read_response(response, draft)
    if not draft.finished:
        # An error that comes after the first event is bare JSON, with no `data:` before it.
        last = b"".join(seen).replace(b"\r", b"").strip().rpartition(b"\n\n")[2]
        if last.startswith(b"{"):
            _read_response(json.loads(last), draft)


def _read_response(response: Json, draft: Draft) -> None:
    if response.get("error"):
        raise StreamError(response)
    if "promptTokenCount" in (usage := response.get("usageMetadata") or {}):
        draft.count(
            usage["promptTokenCount"] + usage.get("toolUsePromptTokenCount", 0),
            usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0),
            usage.get("cachedContentTokenCount", 0),
        )
    if reason := (response.get("promptFeedback") or {}).get("blockReason"):
        raise StreamError({"code": 400, "message": f"Google blocked the prompt ({reason}). Reword it."})
    for candidate in (response.get("candidates") or ())[:1]:
        for part in (candidate.get("content") or {}).get("parts") or ():
            _read_part(part, draft)
        if candidate.get("finishReason") not in (None, "", "FINISH_REASON_UNSPECIFIED"):
            _finish(candidate, draft)


def _read_part(part: Json, draft: Draft) -> None:
    """A signature is kept under its call's place in the reply, or under "text"."""
    signed = "text"
    if function := part.get("functionCall"):
        signed = str(len(draft.calls))
        draft.call(function.get("id") or "", function["name"], json.dumps(function.get("args"), ensure_ascii=False))
    elif text := part.get("text"):
        (draft.think if part.get("thought") else draft.say)(text)
    if signature := part.get("thoughtSignature"):
        draft.replay[signed] = signature


def _finish(candidate: Json, draft: Draft) -> None:
    reason = candidate["finishReason"]
    if reason not in ("STOP", "MAX_TOKENS"):
        said = f"Google stopped the reply ({reason}). {candidate.get('finishMessage', '')}"
        raise StreamError({"code": 500 if reason in SLIPS else 400, "message": said})
    draft.finished = True
    draft.cut_off = reason == "MAX_TOKENS"
