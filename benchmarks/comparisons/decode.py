"""Decodes a stream of 100,000 chunks, beside the `openai` package on the same bytes."""

import json
import time
from functools import partial

import httpx2
import openai

from benchmarks.timing import medians, milliseconds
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


def check(decode):
    assert decode().count("word") == CHUNKS


def compare():
    works = {each: partial(milliseconds, partial(check, each), time.process_time) for each in (with_infer, with_openai)}
    ours, theirs = medians(works, 3).values()
    yield f"infer {ours:.0f} ms, openai {theirs:.0f} ms: {theirs / ours:.1f}x"
