"""A Converse reply, which comes in AWS's binary frames."""

import json
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable, Iterator
from typing import cast

from infer.core.messages import Json
from infer.models.wire.draft import Draft, DraftCall, StreamError

SLICE = 8192  # botocore copies all that it holds after each frame
STATUSES = {"validationexception": 400, "accessdeniedexception": 403, "throttlingexception": 429}
FAILED_STOPS = {
    "guardrail_intervened": (400, "A guardrail stopped the reply"),
    "content_filtered": (400, "The provider's content filter stopped the reply"),
    "malformed_model_output": (500, "The model wrote a malformed reply"),
    "malformed_tool_use": (500, "The model wrote a malformed tool call"),
}


def decode(chunks: Iterable[bytes], draft: Draft) -> None:
    calls: dict[int, DraftCall] = {}
    reasoning: list[Json] = []  # the pieces of the open block
    for kind, event in _events(chunks):
        if kind == "contentBlockStart" and (use := event["start"].get("toolUse")):
            calls[event["contentBlockIndex"]] = draft.call(use["toolUseId"], use["name"])
        elif kind == "contentBlockDelta":
            delta = event["delta"]
            if "text" in delta:
                draft.say(delta["text"])
            elif "toolUse" in delta:
                calls[event["contentBlockIndex"]].arguments.append(delta["toolUse"]["input"])
            elif piece := delta.get("reasoningContent"):
                reasoning.append(piece)
                if piece.get("text"):
                    draft.think(piece["text"])
        elif kind == "contentBlockStop":
            _keep(reasoning, draft)
            reasoning = []
        elif kind == "messageStop":
            _finish(event["stopReason"], draft)
        elif kind == "metadata" and (usage := event.get("usage")):
            read, written = usage.get("cacheReadInputTokens") or 0, usage.get("cacheWriteInputTokens") or 0
            draft.count(usage["inputTokens"] + read + written, usage["outputTokens"], read, written)


def _keep(pieces: list[Json], draft: Draft) -> None:
    """Only signed or redacted reasoning may go back. `after` counts the blocks of the answer that precede it."""
    content: Json
    if redacted := b"".join(a2b_base64(piece.get("redactedContent", "")) for piece in pieces):
        content = {"redactedContent": b2a_base64(redacted, newline=False).decode()}
    elif signature := "".join(piece.get("signature", "") for piece in pieces):
        content = {
            "reasoningText": {"text": "".join(piece.get("text", "") for piece in pieces), "signature": signature}
        }
    else:
        return
    draft.replay.setdefault("thoughts", []).append({"after": bool(draft.text) + len(draft.calls), "content": content})


def _finish(reason: str, draft: Draft) -> None:
    if reason in FAILED_STOPS:
        status, said = FAILED_STOPS[reason]
        raise StreamError({"code": status, "message": f"{said} ({reason}). {''.join(draft.text)}"})
    draft.finished = True
    draft.cut_off = reason in ("max_tokens", "model_context_window_exceeded")


def _events(chunks: Iterable[bytes]) -> Iterator[tuple[str, Json]]:
    for headers, payload in _frames(chunks):
        if headers[":message-type"] == "event":
            yield headers[":event-type"], json.loads(payload)
            continue
        kind = headers.get(":exception-type") or headers.get(":error-code", "")
        error = json.loads(payload) if payload else {"message": headers.get(":error-message", kind)}
        raise StreamError({"code": STATUSES.get(kind.lower(), 500), "type": kind} | error)


def _frames(chunks: Iterable[bytes]) -> Iterator[tuple[Json, bytes]]:
    from botocore.eventstream import EventStreamBuffer, ParserError

    buffer = EventStreamBuffer()
    try:
        for chunk in chunks:
            for at in range(0, len(chunk), SLICE):
                buffer.add_data(chunk[at : at + SLICE])
                yield from ((cast(Json, frame.headers), frame.payload) for frame in buffer)
    except ParserError as error:
        raise ValueError(error) from error
