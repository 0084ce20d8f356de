"""A reply in OpenAI's Responses format, streamed or whole."""

from collections.abc import Iterable

from infer.core.messages import Json
from infer.models.wire.draft import Draft, StreamError
from infer.models.wire.outline import as_replay
from infer.models.wire.sse import DONE, json_events

REASONING_FIELDS = ("type", "id", "summary", "content", "encrypted_content")


def decode(chunks: Iterable[bytes], draft: Draft) -> None:
    reply = Reply(draft)
    for event in json_events(chunks):
        if event is not DONE and not draft.finished:
            reply.read(event)


class Reply:
    """Texts are shown as they come. Calls and reasoning are taken from whole items, once the reply has ended."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._begun: dict[object, Json] = {}
        self._arguments: dict[object, list[str]] = {}
        self._done: dict[object, Json] = {}
        self._has_said = False

    def read(self, event: Json) -> None:
        match event.get("type"):
            case "response.output_text.delta" | "response.refusal.delta":
                self._has_said = True
                self._draft.say(event["delta"])
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self._draft.think(event["delta"])
            case "response.function_call_arguments.delta":
                self._arguments.setdefault(_place(event), []).append(event["delta"])
            case "response.output_item.added":
                self._begun[_place(event)] = event["item"] | {"encrypted_content": None}  # it may be partial
            case "response.output_item.done":
                self._done[_place(event)] = event["item"]
            case "response.completed" | "response.incomplete" | "response.failed" | "response.done":
                self._finish({"status": event["type"].removeprefix("response.")} | event["response"])
            case None if "output" in event:
                self._finish(event)
            case kind if kind == "error" or event.get("error"):
                raise StreamError(event)

    def _finish(self, response: Json) -> None:
        draft, status = self._draft, response.get("status")
        if usage := response.get("usage"):
            self._count(usage)
        if response.get("error") or status in ("failed", "cancelled", "queued", "in_progress"):
            raise StreamError(response.get("error") or f"The reply's status is {status}.")
        if (response.get("incomplete_details") or {}).get("reason") == "content_filter":
            raise StreamError({"code": 400, "message": "The provider's content filter stopped the reply."})
        items = self._items(response.get("output") or [])
        if not draft.reasoning:
            for text in filter(None, (_text(item) for item in items if item["type"] == "reasoning")):
                draft.think(text)
        draft.replay = as_replay(list(filter(None, map(self._close, items))))
        draft.finished, draft.cut_off = True, status == "incomplete"

    def _items(self, listed: list[Json]) -> list[Json]:
        """Some servers list no output at the end, and some never say that an item is done."""
        if len(listed) > len(self._done):
            return listed
        return [
            item | {"arguments": item.get("arguments") or "".join(self._arguments.get(place, ()))}
            for place, item in (self._begun | self._done).items()
        ]

    def _close(self, item: Json) -> Json | None:
        """The item's part in the outline."""
        if item["type"] == "message":
            if not self._has_said:
                self._draft.say(_text(item))
            return {"text": len(_text(item))} | ({"phase": item["phase"]} if item.get("phase") else {})
        if item["type"] == "function_call":
            self._draft.call(item.get("call_id") or "", item["name"], item.get("arguments") or "")
            return {"call": len(self._draft.calls) - 1}
        # Without its encrypted content an item is only a reference to something that was not stored.
        if item["type"] == "reasoning" and item.get("encrypted_content"):
            return {"keep": {"summary": []} | {field: item[field] for field in REASONING_FIELDS if item.get(field)}}
        return None

    def _count(self, usage: Json) -> None:
        details = usage.get("input_tokens_details") or {}
        cached, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
        self._draft.count(usage.get("input_tokens") or 0, usage.get("output_tokens") or 0, cached, written)


def _place(event: Json) -> object:
    """Which item an event is about. Some servers change an item's id with each event; llama.cpp gives no index."""
    item = event.get("item") or {}
    return event.get("output_index", event.get("item_id") or item.get("id") or item.get("call_id"))


def _text(item: Json) -> str:
    parts = [*(item.get("summary") or ()), *(item.get("content") or ())]
    return "".join(part.get("text") or part.get("refusal") or "" for part in parts)
