"""Replies recorded from real providers decode to what the vendors' own SDKs make of them."""

import json
import re
from random import Random

import pytest

from infer.core.errors import ContextOverflow, ModelUnavailable, ToolError
from infer.core.messages import calls_of
from infer.models.endpoint import Endpoint
from infer.models.failures import failure, refusal
from infer.models.wire.draft import Draft, StreamError
from support.command import SHARED

VENDORS = {"openai-chat": "openai-compatible", "openai-responses": "openai"}
CASES = sorted(path.parent for path in SHARED.glob("wire/*/*/case.json"))


def splits(body):
    yield [body]
    yield [body[at : at + 1] for at in range(len(body))]
    for seed in range(5):
        cuts = sorted(Random(seed).sample(range(1, len(body)), min(20, len(body) - 1)))
        yield [body[start:end] for start, end in zip([0, *cuts], [*cuts, len(body)], strict=True)]


def arguments_of(call):
    try:
        return call.arguments
    except ToolError:
        return None


def decoded(endpoint, chunks):
    draft, error = Draft(lambda event: None), None
    try:
        endpoint.wire.decode(iter(chunks), draft)
        assert draft.finished
    except StreamError as raised:
        error = failure(endpoint, raised.args[0])
    return draft.message(), error


def squeezed(text):
    return " ".join(text.split()).rstrip(".")[:300]


@pytest.mark.skipif(not CASES, reason="the recordings are not beside this checkout")
@pytest.mark.parametrize("folder", CASES, ids=lambda folder: f"{folder.parent.name}/{folder.name}")
def test_a_recording_decodes_however_it_is_split(folder):
    case, body = json.loads((folder / "case.json").read_text()), (folder / "body").read_bytes()
    expect, endpoint = case["expect"], Endpoint("m", VENDORS.get(case["protocol"], case["protocol"]), "m", "http://x")
    if case["status"] != 200:
        error = refusal(endpoint, case["status"], {}, body)
        assert squeezed(expect["error"]) in str(error)
        assert isinstance(error, ContextOverflow) == ("overflow" in folder.name)
        assert isinstance(error, ModelUnavailable) == (case["status"] == 429)
        assert ("Check the key" in str(error)) == bool(re.search("401|bad-", folder.name))
        return
    # The SDKs leave inline reasoning in the text.
    inline = re.match(r"<thinking>(.*?)</thinking>\n*(.*)", expect["text"], re.DOTALL)
    reasoning, text = inline.groups() if inline else (expect["reasoning"], expect["text"])
    for chunks in splits(body):
        message, error = decoded(endpoint, chunks)
        assert (message["content"].strip(), message.get("reasoning", "")) == (text.strip(), reasoning)
        if expect["error"]:
            assert squeezed(expect["error"]) in str(error)
            continue
        assert error is None
        calls = [(call.name, arguments_of(call)) for call in calls_of(message)]
        assert calls == [(call["name"], call["arguments"]) for call in expect["tool_calls"]]
        counts = [message.get("usage", {}).get(key) for key in ("input", "cached", "output")]
        assert counts == [expect["input_tokens"], expect["cached_tokens"], expect["output_tokens"]]
