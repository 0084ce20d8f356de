"""A reply while it arrives. Every decoder fills one in."""

import json
import os
from collections.abc import Callable
from typing import Any

from infer.core.events import Event, Text, Thinking
from infer.core.messages import Call, Json, Message
from infer.core.usage import is_figures
from infer.models.wire.think_tags import ThinkTags


class StreamError(Exception):
    """The stream held an error object, which is this exception's argument."""


class DraftCall:
    def __init__(self, call_id: str = "", name: str = "") -> None:
        self.id = call_id
        self.name = name
        self.arguments: list[Any] = []  # pieces of text; some servers send the object itself

    def whole(self) -> Call:
        arguments = "".join(piece if isinstance(piece, str) else json.dumps(piece) for piece in self.arguments)
        empty = arguments.strip() in ("", "null")
        return Call(str(self.id or f"call_{os.urandom(8).hex()}"), str(self.name or ""), "{}" if empty else arguments)


class Draft:
    def __init__(self, show: Callable[[Event], None]) -> None:
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.calls: list[DraftCall] = []
        self.usage: Json = {}
        self.replay: Json = {}  # what the provider wants back unchanged, in the wire format's own terms
        self.finished = False  # whether the stream said that the reply is whole
        self.cut_off = False  # by the output limit
        self._show = show
        self._tags = ThinkTags(self._say, self.think)
        self.say = self._tags.feed

    def think(self, text: object) -> None:
        if not isinstance(text, str):
            raise TypeError("its reasoning is not text")
        self.reasoning.append(text)
        self._show(Thinking(text))

    def call(self, call_id: str = "", name: str = "", *arguments: Any) -> DraftCall:
        """Add a call. More pieces of its arguments may follow."""
        self.calls.append(call := DraftCall(call_id, name))
        call.arguments += arguments
        return call

    def count(self, input_tokens: int, output_tokens: int, cached: int = 0, cache_written: int = 0) -> None:
        """Input includes what was read from the cache and written to it. Output includes reasoning."""
        self.usage = {"input": input_tokens, "output": output_tokens, "cached": cached, "cache_written": cache_written}

    def message(self) -> Message:
        self._tags.flush()
        text, reasoning = "".join(self.text), "".join(self.reasoning)
        # Some chat templates open the block in the prompt, so that the reply has only its end.
        before, tag, after = text.partition("\n</think>\n")
        if tag and "<think>" not in before and not before.count("`") % 2:
            text, reasoning = after.lstrip(), reasoning + before
        optional = {
            "tool_calls": [call.whole().as_json() for call in self.calls],
            "reasoning": reasoning,
            "replay": self.replay,
            "usage": is_figures(self.usage) and self.usage,
            "cut_off": self.cut_off,
        }
        return {"role": "assistant", "content": text} | {key: value for key, value in optional.items() if value}

    def _say(self, text: str) -> None:
        self.text.append(text)
        self._show(Text(text))
