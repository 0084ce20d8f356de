import json
import re

import pytest
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

import infer as library
from infer.core.messages import Call, user
from infer.core.model import Request
from infer.core.tools import tool
from infer.models.endpoint import Endpoint
from infer.models.history import History
from infer.models.providers import PROVIDERS
from infer.models.wire import chat
from support.model import Http, bash, call, delta, sse
from support.wire import conform

IMAGE = "data:image/png;base64,AAAA"
SCHEMA = {"type": "object", "properties": {"n": {"type": "number"}}}


@tool(name="cal.list")
def calendars(day: str = ""):
    """List the calendars."""


def history(*ids, **extra):
    calls = [Call(each, "cal.list", "{").as_json() for each in ids]
    results = [{"role": "tool", "tool_call_id": each, "content": "ok", "images": [IMAGE]} for each in ids]
    return [user("go", images=[IMAGE]), {"role": "assistant", "content": "", "tool_calls": calls} | extra, *results]


def encoded(vendor, messages=None, *, url=None, tools=(calendars,), **fields):
    endpoint = Endpoint("m", vendor, "m", url or PROVIDERS[vendor].url, "key")
    request = Request("system", messages or [user("hi")], tools, **fields)
    return json.loads(chat.encode(endpoint, History(endpoint).fit(request)).body)


def test_a_request_fits_the_sdks_own_type():
    body = encoded("azure", history("a", "functions.ls:0"), schema=SCHEMA, thinking="low", max_tokens=5)
    conform(body, CompletionCreateParamsStreaming)
    assert [message["role"] for message in body["messages"]] == ["system", "user", "assistant", "tool", "tool", "user"]
    assert (body["max_completion_tokens"], body["response_format"]["json_schema"]["schema"]) == (5, SCHEMA)


@pytest.mark.parametrize(("vendor", "pattern"), [("groq", r"[\w-]{1,40}"), ("mistral", "[a-zA-Z0-9]{9}")])
def test_ids_and_names_are_remapped_alike_on_call_and_result(vendor, pattern):
    body = encoded(vendor, history("functions.ls:0", "x" * 60, "same", "same"))
    calls = body["messages"][2]["tool_calls"]
    ids = [each["id"] for each in calls]
    assert ids == [message["tool_call_id"] for message in body["messages"][3:7]]
    assert len(set(ids)) == 4
    assert all(re.fullmatch(pattern, each) for each in ids)
    assert re.fullmatch(r"[\w-]{1,64}", calls[0]["function"]["name"])
    assert calls[0]["function"] == {"name": body["tools"][0]["function"]["name"], "arguments": "{}"}


def test_a_remapped_tool_is_called_by_its_own_name(infer, model):
    model.play(lambda seen: call(seen.tool_names[-1]))
    library.run("go", tools=[calendars], env=infer.env, workspace=infer.workspace)
    assert model.results == ["null"]


def test_mistral_gets_its_own_dialect_by_name_or_by_url():
    for vendor in ("mistral", "openai-compatible"):
        body = encoded(vendor, history("a"), url="https://api.mistral.ai/v1", max_tokens=5)
        assert [message["role"] for message in body["messages"][-3:]] == ["tool", "assistant", "user"]
        assert (body["max_tokens"], "stream_options" in body) == (5, False)


@pytest.mark.parametrize(
    ("vendor", "field"), [("deepseek", "reasoning_content"), ("vllm", "reasoning"), ("groq", None)]
)
def test_reasoning_goes_back_only_to_its_author_in_the_field_it_wants(vendor, field):
    own, foreign = (
        encoded(vendor, history("a", model=by, reasoning="hmm"))["messages"][2] for by in (f"{vendor}/m", "x")
    )
    assert {key: value for key, value in own.items() if "reasoning" in key} == ({field: "hmm"} if field else {})
    assert "hmm" not in json.dumps(foreign)
    assert (field in foreign) == bool(field)


def test_signatures_are_echoed(infer, model):
    extra = {"google": {"thought_signature": "signed"}}
    pieces = [
        {"type": "reasoning.text", "index": 0} | each for each in ({"text": "a"}, {"text": "b"}, {"signature": "s"})
    ]
    calls = [{"index": 0, "id": name, "function": {"name": "bash", "arguments": ""}} for name in "xy"]
    events = [
        *(delta(reasoning_details=[piece]) for piece in pieces),
        delta(tool_calls=[calls[0] | {"extra_content": extra}]),
    ]
    model.play(Http(sse(*events, delta("tool_calls", tool_calls=[calls[1]]))))
    infer("go")
    sent = model.requests[1].messages[2]
    assert sent["reasoning_details"] == [{"type": "reasoning.text", "index": 0, "text": "ab", "signature": "s"}]
    assert [(call["id"], call.get("extra_content")) for call in sent["tool_calls"]] == [("x", extra), ("y", None)]


def test_foreign_calls_to_gemini_skip_the_signature_check():
    url = "https://generativelanguage.googleapis.com/v1beta/openai"
    first, second = encoded("openai-compatible", history("a", "b"), url=url)["messages"][2]["tool_calls"]
    assert (first["extra_content"], "extra_content" in second) == (chat.FOREIGN_CALL, False)


def test_a_refused_signature_is_stripped_and_retried_once(infer, model):
    signed = Http(sse(delta("stop", content="one", reasoning_details=[{"type": "reasoning.encrypted", "data": "OLD"}])))
    refused = Http('{"error": {"message": "Invalid `signature` in `thinking` block"}}', 400)
    model.play(signed, refused, bash("true"), "two", refused, refused)
    infer("first")
    assert infer("-c", "second").stdout == "two\n"
    assert [b"OLD" in seen.raw for seen in model.requests[1:]] == [True, False, False]
    assert "signature" in infer("-c", "third", status=1).stderr


@pytest.mark.parametrize(
    ("vendor", "level", "fields"),
    [
        ("openai-compatible", "off", {"chat_template_kwargs": {"enable_thinking": False}}),
        ("openai-compatible", "high", {"reasoning_effort": "high"}),
        ("openrouter", "on", {"reasoning": {"effort": "medium"}}),
        ("glm", "low", {"thinking": {"type": "enabled"}}),
        ("groq", "", {}),
    ],
)
def test_thinking_is_mapped_to_the_vendors_setting(vendor, level, fields):
    body = encoded(vendor, url="http://x", thinking=level, tools=())
    assert {key: body[key] for key in body.keys() - {"model", "stream", "stream_options", "messages"}} == fields


def test_a_grammar_never_keeps_the_model_from_its_tools():
    assert "response_format" not in encoded("llamacpp", schema=SCHEMA)
    assert "response_format" in encoded("llamacpp", schema=SCHEMA, tools=())
