"""A reply in Anthropic's Messages format, streamed or whole."""

import json
from collections import defaultdict
from collections.abc import Iterable

from infer.core.messages import Json
from infer.models.wire.draft import Draft, StreamError
from infer.models.wire.outline import as_replay
from infer.models.wire.sse import DONE, json_events

UNFINISHED = ("max_tokens", "model_context_window_exceeded", "pause_turn")
GROWING = ("text", "thinking", "signature", "partial_json")


def decode(chunks: Iterable[bytes], draft: Draft) -> None:
    reply = Reply(draft)
    try:
        for event in json_events(chunks):
            if event is not DONE:
                reply.read(event)
    finally:
        reply.close()  # a connection that breaks after the last word still leaves a whole reply


class Block:
    def __init__(self, start: Json) -> None:
        self.start = start
        self.pieces: defaultdict[str, list[str]] = defaultdict(list)

    def __getitem__(self, field: str) -> str:
        return "".join(self.pieces[field])

    @property
    def arguments(self) -> str:
        return self["partial_json"] or json.dumps(self.start.get("input"))


class Reply:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._blocks: dict[int, Block] = {}
        self._usage: dict[str, int] = {}

    def read(self, event: Json) -> None:
        match event.get("type"):
            case "content_block_delta":
                self._grow(self._blocks[event["index"]], event["delta"])
            case "content_block_start":
                self._open(event["index"], event["content_block"])
            case "message_start":
                self._read_message(event["message"])
            case "message_delta":
                self._read_message((event.get("delta") or {}) | {"usage": event.get("usage")})
            case "message":
                self._read_message(event)
                self._draft.finished = True
            case "message_stop":
                self._draft.finished = True
            case kind if kind == "error" or event.get("error"):
                raise StreamError(event)

    def close(self) -> None:
        if self._draft.finished:
            self._draft.replay = as_replay(list(filter(None, map(self._close, self._blocks.values()))))

    def _read_message(self, message: Json) -> None:
        for index, block in enumerate(message.get("content") or ()):
            self._open(index, block)
        if usage := message.get("usage"):
            self._count(usage)
        if reason := message.get("stop_reason"):
            self._finish(reason, message.get("stop_details") or {})

    def _open(self, index: int, start: Json) -> None:
        self._blocks[index] = Block(start)
        self._grow(self._blocks[index], start)

    def _grow(self, block: Block, delta: Json) -> None:
        for field in GROWING:
            if piece := delta.get(field):
                block.pieces[field].append(piece)
                if field == "text":
                    self._draft.say(piece)
                elif field == "thinking":
                    self._draft.think(piece)

    def _close(self, block: Block) -> Json | None:
        """The block's part in the outline."""
        match block.start["type"]:
            case "text":
                return {"text": len(block["text"])}
            case "tool_use":
                self._draft.call(block.start.get("id", ""), block.start["name"], block.arguments)
                return {"call": len(self._draft.calls) - 1}
            case "thinking":
                signed = {"type": "thinking", "thinking": block["thinking"], "signature": block["signature"]}
                return {"keep": signed} if signed["signature"] else None
        # What is left is redacted thinking, or the work of a tool that the vendor runs.
        if not block["partial_json"]:
            return {"keep": block.start}
        return None if self._draft.cut_off else {"keep": block.start | {"input": json.loads(block.arguments)}}

    def _count(self, usage: Json) -> None:
        """Each figure is a running total, and an event may leave out those that have not changed."""
        self._usage |= {name: count for name, count in usage.items() if count}
        fresh, output, read, written = (
            self._usage.get(f"{name}_tokens", 0)
            for name in ("input", "output", "cache_read_input", "cache_creation_input")
        )
        self._draft.count(fresh + read + written, output, read, written)

    def _finish(self, reason: str, details: Json) -> None:
        if reason == "refusal":
            explanation = details.get("explanation") or "Reword the request, or pick another model with -m."
            raise StreamError({"code": 400, "message": f"The model refused to go on. {explanation}"})
        if reason == "schema_enforcement_failed":
            raise StreamError("The reply did not match its schema.")
        self._draft.finished = True
        self._draft.cut_off = reason in UNFINISHED
