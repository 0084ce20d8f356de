"""OpenAI's Chat Completions, and the many servers that imitate it."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from infer.core.messages import Json, Message, text_of
from infer.core.model import Request
from infer.host.http import HttpRequest
from infer.models.endpoint import Endpoint
from infer.models.providers import Dialect
from infer.models.wire.draft import Draft, DraftCall, StreamError
from infer.models.wire.parts import bearer, declared, get, post, reply_limit, without_none
from infer.models.wire.sse import DONE, json_events

FOREIGN_CALL = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def encode(endpoint: Endpoint, request: Request) -> HttpRequest:
    dialect, options = endpoint.dialect, endpoint.options
    optional = {
        "temperature": options.get("temperature"),
        dialect.max_tokens_field: reply_limit(endpoint, request),
        "tools": tool_definitions(request) or None,
        "response_format": _response_format(request, dialect),
        "cache_control": {"type": "ephemeral"} if dialect.marks_cache and "claude" in endpoint.model else None,
    }
    body = {"model": endpoint.model, "stream": True, **dialect.fields, **dialect.thinking.get(request.thinking, {})}
    body |= without_none(optional)
    # Qwen3 thinks at length unless it is told not to, in the prompt.
    quiet = (
        "qwen3" in endpoint.model.lower() and request.thinking in ("", "off") and "coder" not in endpoint.model.lower()
    )
    system = [{"role": "system", "content": request.system + "\n/no_think" * quiet}] if request.system else []
    body["messages"] = [*system, *_messages(request.messages, dialect)]
    return post(endpoint, endpoint.url_of("/chat/completions"), authorization(endpoint), body)


def models_request(endpoint: Endpoint) -> HttpRequest:
    return get(endpoint, endpoint.url_of("/models"), authorization(endpoint))


def authorization(endpoint: Endpoint) -> dict[str, str]:
    header = endpoint.dialect.key_header
    return {header: endpoint.key} if header and endpoint.key else bearer(endpoint.key)


def tool_definitions(request: Request) -> list[Json]:
    return [{"type": "function", "function": declared(tool)} for tool in request.tools]


def _response_format(request: Request, dialect: Dialect) -> Json | None:
    """Where a server enforces the schema with a grammar, the model could no longer call tools."""
    offered = dialect.schemas == "with tools" or (dialect.schemas and not request.tools)
    if offered and request.schema and request.schema.get("type") == "object" and "properties" in request.schema:
        return {"type": "json_schema", "json_schema": {"name": "answer", "schema": request.schema}}
    return None


def _messages(messages: list[Message], dialect: Dialect) -> Iterator[Json]:
    last_role = ""
    for message in _with_images_moved(messages):
        role, text = message["role"], message["content"]
        if role == "tool":
            yield {"role": "tool", "tool_call_id": message["tool_call_id"], "content": text}
        elif role == "user":
            if last_role == "tool" and dialect.answers_results:
                yield {"role": "assistant", "content": "I have the results."}
            images = [_picture(url) for url in message.get("images", ())]
            yield {
                "role": "user",
                "content": [{"type": "text", "text": text}] * bool(text) + images if images else text,
            }
        elif text or "tool_calls" in message:
            yield _assistant(message, dialect)
        else:
            continue
        last_role = role


def _picture(url: str) -> Json:
    kind = "video_url" if url.startswith("data:video/") else "image_url"
    return {"type": kind, kind: {"url": url}}


def _with_images_moved(messages: list[Message]) -> Iterator[Message]:
    """A tool's result cannot hold images here, so they follow the results in a message of their own."""
    for are_results, group in groupby(messages, key=lambda message: message["role"] == "tool"):
        run = list(group)
        yield from run
        if are_results and (images := [url for result in run for url in result.get("images", ())]):
            yield {"role": "user", "content": "The images from the results above:", "images": images}


def _assistant(message: Message, dialect: Dialect) -> Json:
    encoded: Json = {"role": "assistant", "content": message["content"] or None}
    replay = message.get("replay", {})
    for index, call in enumerate(message.get("tool_calls", ())):
        extra = replay.get("extra_content", {}).get(str(index))
        if not index and not extra and dialect.signs_calls:
            extra = FOREIGN_CALL
        encoded.setdefault("tool_calls", []).append(call | {"extra_content": extra} if extra else call)
    if "reasoning_details" in replay:
        encoded["reasoning_details"] = replay["reasoning_details"]
    elif (field := dialect.reasoning_field or replay.get("field")) and message.keys() & {"reasoning", "tool_calls"}:
        encoded[field] = message.get("reasoning", "")
    return encoded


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
            may_be_answer |= _read_reasoning(delta, draft)
            if content := delta.get("content") or delta.get("refusal"):
                _read_content(content, draft)
            for piece in delta.get("tool_calls") or ():
                _read_call(piece, calls, draft)
            if choice.get("finish_reason") or ("message" in choice and "delta" not in choice):
                _finish(choice, draft)
        if usage := event.get("usage") or (event.get("x_groq") or {}).get("usage"):
            _count(usage, draft)
    # Some local models put their whole answer in the reasoning field.
    if may_be_answer and draft.finished and not (draft.text or draft.calls or draft.cut_off):
        draft.say("".join(draft.reasoning))


def _read_reasoning(delta: Json, draft: Draft) -> bool:
    """Whether the delta had any."""
    details = delta.get("reasoning_details") or ()
    for piece in details:
        _add_detail(piece, draft.replay.setdefault("reasoning_details", []))
    if text := delta.get("reasoning_content"):
        draft.replay["field"] = "reasoning_content"  # servers that use this name want it back
    text = text or delta.get("reasoning") or (details and "".join(piece.get("text") or "" for piece in details))
    if text:
        draft.think(text)
    return bool(text)


def _add_detail(piece: Json, details: list[Json]) -> None:
    """A block of reasoning arrives in pieces, its signature last."""
    last = details[-1] if details else {}
    same_block = all(last.get(key) == piece.get(key) for key in ("type", "index"))
    if not same_block or "data" in piece or last.get("signature"):
        details.append(dict(piece))
        return
    for key, value in piece.items():
        last[key] = (
            (last.get(key) or "") + (value or "") if key in ("text", "summary") else value or last.get(key, value)
        )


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
        call = calls[piece.get("index")] = draft.call()
    call.id = call.id or str(piece.get("id") or "")
    call.name = call.name or str(function.get("name") or "")
    call.arguments.append(function.get("arguments") or "")
    if extra := piece.get("extra_content"):
        draft.replay.setdefault("extra_content", {})[str(draft.calls.index(call))] = extra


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
    if isinstance(usage.get("cost"), int | float) and not usage.get("is_byok"):
        draft.usage["charged"] = usage["cost"]
