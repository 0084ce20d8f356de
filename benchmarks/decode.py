"""Decodes a stream of 100,000 chunks, beside the `openai` package on the same bytes."""

import json
import statistics
import time

import httpx2
import openai

from infer.models.wire import chat
from infer.models.wire.draft import Draft

CHUNKS = 100_000
HEAD = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1700000000, "model": "some-model"}


def event(delta, finish=None):
    return f"data: {json.dumps(HEAD | {'choices': [{'index': 0, 'delta': delta, 'finish_reason': finish}]})}\n\n"


BODY = "".join(
    [*(event({"content": f" word{n}"}) for n in range(CHUNKS)), event({}, "stop"), "data: [DONE]\n\n"]
).encode()
PACKETS = [BODY[at : at + 16384] for at in range(0, len(BODY), 16384)]


def with_infer():
    draft = Draft(lambda event: None)
    chat.decode(PACKETS, draft)
    return draft.message()["content"]


def with_openai():
    headers = {"content-type": "text/event-stream"}
    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, headers=headers, content=iter(PACKETS)))
    client = openai.OpenAI(api_key="none", http_client=httpx2.Client(transport=transport))
    stream = client.chat.completions.create(model="some-model", messages=[], stream=True)
    return "".join(chunk.choices[0].delta.content or "" for chunk in stream)


def seconds(decode):
    started = time.process_time()
    text = decode()
    assert text.count("word") == CHUNKS
    return time.process_time() - started


if __name__ == "__main__":
    ours, theirs = (statistics.median(seconds(each) for _ in range(3)) for each in (with_infer, with_openai))
    print(f"infer {ours:.2f} s, openai {theirs:.2f} s: {theirs / ours:.1f}x")
