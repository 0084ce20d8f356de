"""One reply, of text and a call, as each wire format streams it."""

import json
from typing import Any, NamedTuple

from models import test_wire_anthropic as claude
from models import test_wire_responses as gpt
from models.test_wire_bedrock import frame
from models.test_wire_gemini import response

from infer.models.wire import anthropic, bedrock, chat, gemini, ollama, responses
from support.model import Reply, delta, sse, stream_of

WORDS = "Grüße"


class Stream(NamedTuple):
    wire: Any
    events: list

    def as_bytes(self):
        if self.wire is bedrock:
            return b"".join(frame(kind, **payload) for kind, payload in self.events)
        text = "".join(json.dumps(event) + "\n" for event in self.events) if self.wire is ollama else sse(*self.events)
        return text.replace(json.dumps(WORDS), f'"{WORDS}"').encode(errors="replace")  # so that a letter can be cut


THOUGHT = {"type": "thinking", "thinking": "Hm", "signature": "s"}
STREAMS = {
    "anthropic": Stream(anthropic, claude.events(THOUGHT, claude.text(WORDS), claude.use("a", n=1))),
    "bedrock": Stream(
        bedrock,
        [
            ("contentBlockDelta", {"delta": {"reasoningContent": {"text": "Hm", "signature": "s"}}}),
            ("contentBlockStop", {}),
            ("contentBlockDelta", {"delta": {"text": WORDS}}),
            ("contentBlockStart", {"contentBlockIndex": 2, "start": {"toolUse": {"toolUseId": "a", "name": "ls"}}}),
            ("contentBlockDelta", {"contentBlockIndex": 2, "delta": {"toolUse": {"input": '{"n": 1}'}}}),
            ("messageStop", {"stopReason": "tool_use"}),
            ("metadata", {"usage": {"inputTokens": 9, "outputTokens": 2, "cacheReadInputTokens": 1}}),
        ],
    ),
    "gemini": Stream(
        gemini,
        [
            response({"text": "Hm", "thought": True}, {"text": WORDS}, finish=""),
            response(
                {"functionCall": {"id": "a", "name": "ls", "args": {"n": 1}}, "thoughtSignature": "s"},
                usageMetadata={"promptTokenCount": 9, "candidatesTokenCount": 2, "cachedContentTokenCount": 1},
            ),
        ],
    ),
    "ollama": Stream(
        ollama,
        [
            {"message": {"thinking": "Hm", "content": WORDS}},
            {"message": {"tool_calls": [{"id": "a", "function": {"name": "ls", "arguments": {"n": 1}}}]}},
            {"message": {}, "done": True, "prompt_eval_count": 9, "eval_count": 2},
        ],
    ),
    "openai": Stream(responses, gpt.events(gpt.text(WORDS), gpt.use("a", n=1))),
    "openai-compatible": Stream(
        chat,
        [
            delta(reasoning_content="Hm", reasoning_details=[{"type": "reasoning.text", "text": "Hm"}]),
            *stream_of(Reply(WORDS, [("ls", {"n": 1})], usage={"prompt_tokens": 9, "cached_tokens": 1, "cost": 1}), 1),
        ],
    ),
}
