import json

import pytest
from google import genai
from google.genai import types
from pydantic.alias_generators import to_camel

from infer.core.messages import Call, user
from infer.core.model import Request
from infer.core.tools import Tool
from infer.models.endpoint import Endpoint
from infer.models.history import History
from infer.models.wire import gemini
from infer.models.wire.draft import Draft, StreamError
from support.model import Http, sse

PNG = "data:image/png;base64,aW1hZ2U="
INLINE = {"inlineData": {"mimeType": "image/png", "data": "aW1hZ2U="}}
SHAPE = {
    "type": "object",
    "properties": {"a": {"type": ["string", "null"]}, "b": {"const": 1}},
    "additionalProperties": False,
}
LOOK = Tool("look", "Look.", SHAPE | {"$schema": "http://json-schema.org/draft-07/schema#"}, None, None)
CALLS = {"role": "assistant", "content": "", "tool_calls": [Call(name, "look", "{}").as_json() for name in "ab"]}
HELLO = [user("Hi")]
STEP = [
    user("Look twice."),
    CALLS,
    {"role": "tool", "tool_call_id": "a", "content": "", "images": [PNG]},
    {"role": "tool", "tool_call_id": "b", "content": "No.", "error": True},
]


def encoded(messages=HELLO, model="gemini-3-flash-preview", url="http://127.0.0.1:1", options=None, **fields):
    endpoint = Endpoint("mine", "gemini", model, url, "key", options or {})
    return gemini.encode(endpoint, History(endpoint).fit(Request("Be brief.", list(messages), **fields)))


def sent(*args, **fields):
    """The body, once Google's own types have accepted it."""
    body = json.loads(encoded(*args, **fields).body)
    types.GenerationConfig.model_validate(body["generationConfig"])
    for content in body["contents"]:
        types.Content.model_validate(content)
    for tool in body.get("tools", ()):
        types.Tool.model_validate(tool)
    return body


def response(*parts, finish="STOP", **fields):
    candidate = {"content": {"role": "model", "parts": list(parts)}} | ({"finishReason": finish} if finish else {})
    return {"candidates": [candidate], **fields}


def decoded(body):
    draft = Draft(lambda event: None)
    gemini.decode((bytes([byte]) for byte in body.encode()), draft)
    return draft


def camel(value):
    """The SDK leaves some keys in snake case, which the API reads alike."""
    return json.loads(json.dumps(value), object_hook=lambda o: {to_camel(k): v for k, v in o.items()})


def test_a_request_is_the_one_that_googles_sdk_sends(model):
    model.play(Http(sse(response({"text": "Hi"}))))
    url = model.url.removesuffix("/v1")
    fields = {"tools": [LOOK], "schema": SHAPE, "thinking": "low", "max_tokens": 99}
    ours = encoded([user("What is it?", images=[PNG])], url=url, options={"temperature": 0}, **fields)
    function = types.FunctionDeclaration(name="look", description="Look.", parameters_json_schema=SHAPE)
    config = types.GenerateContentConfig(
        system_instruction="Be brief.",
        tools=[types.Tool(function_declarations=[function])],
        response_mime_type="application/json",
        response_json_schema=SHAPE,
        thinking_config=types.ThinkingConfig(include_thoughts=True, thinking_level="LOW"),
        max_output_tokens=99,
        temperature=0,
    )
    contents = ["What is it?", types.Part.from_bytes(data=b"image", mime_type="image/png")]
    options = {"base_url": url, "api_version": "v1beta", "client_args": {"trust_env": False}}
    with genai.Client(api_key="key", vertexai=False, http_options=options) as client:
        list(client.models.generate_content_stream(model="gemini-3-flash-preview", contents=contents, config=config))
    [theirs] = model.requests
    assert ours.url == url + theirs.path
    assert ours.headers["x-goog-api-key"] == theirs.headers["x-goog-api-key"]
    assert json.loads(ours.body) == camel(theirs.body)


def test_parallel_calls_run_and_each_signature_goes_back_on_its_own_part(infer, model):
    calls = [
        {"functionCall": {"name": "bash", "args": {"command": f"echo {word}"}, "id": word}} for word in ("one", "two")
    ]
    parts = [{"text": "Running."}, calls[0] | {"thoughtSignature": "c2ln"}, calls[1]]
    model.play(Http(sse(response({"text": "Hm.", "thought": True}, *parts))), Http(sse(response({"text": "Done."}))))
    entry = {"provider": "gemini", "model": "gemini-3-flash-preview", "base_url": model.url, "api_key": "key"}
    infer.without_model()
    infer.configure(
        {"models": {"mine": entry | {"headers": {"X-Team": "a"}, "extra_body": {"generationConfig": {"seed": 1}}}}}
    )
    assert infer("-m", "mine", "Run both.").stdout.strip() == "Done."
    last = model.requests[-1]
    assert last.path == "/v1/models/gemini-3-flash-preview:streamGenerateContent?alt=sse"
    assert (last.headers["X-Team"], last.body["generationConfig"]["seed"]) == ("a", 1)
    _, reply, results = last.body["contents"]
    assert reply == {"role": "model", "parts": parts}
    answers = [part["functionResponse"] for part in results["parts"]]
    assert [(each["id"], each["response"]["output"].strip()) for each in answers] == [("one", "one"), ("two", "two")]


@pytest.mark.parametrize("name", ["gemini-3-pro-preview", "gemini-flash-latest"])
def test_another_models_calls_get_the_stand_in_signature(name):
    foreign = CALLS | {"model": "gemini/gemini-2.5-pro", "replay": {"0": "c2ln"}}
    parts = sent([STEP[0], foreign, *STEP[2:]], name)["contents"][1]["parts"]
    assert [part.get("thoughtSignature") for part in parts] == ["skip_thought_signature_validator", None]


def test_a_signature_that_trails_the_text_goes_back_with_it():
    stream = sse(response({"text": "Hello"}, finish=None), response({"text": "", "thoughtSignature": "c2ln"}))
    reply = decoded(stream).message() | {"model": "gemini/gemini-3-flash-preview"}
    assert sent([user("Hi"), reply, user("More")])["contents"][1]["parts"] == [
        {"text": "Hello", "thoughtSignature": "c2ln"}
    ]


def test_results_are_one_content_and_hold_their_images():
    *_, results, after = sent([*STEP, user("And?")])["contents"]
    assert [part["functionResponse"] for part in results["parts"]] == [
        {"id": "a", "name": "look", "response": {"output": ""}, "parts": [INLINE]},
        {"id": "b", "name": "look", "response": {"error": "No."}},
    ]
    assert after == {"role": "user", "parts": [{"text": "And?"}]}


def test_an_older_model_gets_no_ids_and_sees_images_after_the_results():
    _, calls, results, images = sent(STEP, "gemini-2.5-flash")["contents"]
    assert calls["parts"] == [{"functionCall": {"name": "look", "args": {}}}] * 2
    assert [sorted(part["functionResponse"]) for part in results["parts"]] == [["name", "response"]] * 2
    assert images == {"role": "user", "parts": [INLINE]}


def test_no_content_or_text_is_empty():
    contents = sent([user(""), {"role": "assistant", "content": ""}, user("a"), user(""), user("b")])["contents"]
    assert [[part["text"] for part in content["parts"]] for content in contents] == [["(empty)"], ["a", "b"]]


@pytest.mark.parametrize(
    ("name", "thinking", "config"),
    [
        ("gemini-2.0-flash", "high", None),
        ("gemma-3-27b-it", "on", None),
        ("gemini-2.5-flash", "", None),
        ("gemini-2.5-flash", "off", {"thinkingBudget": 0}),
        ("gemini-2.5-pro", "off", {"thinkingBudget": 128}),
        ("gemini-2.5-flash-lite", "on", {"thinkingBudget": -1, "includeThoughts": True}),
        ("gemini-3-flash-preview", "off", {"thinkingLevel": "MINIMAL"}),
        ("gemini-3.7-flash", "off", {"thinkingLevel": "LOW"}),
        ("gemini-3-pro-preview", "off", {"thinkingLevel": "LOW"}),
        ("gemini-3-pro-preview", "medium", {"thinkingLevel": "HIGH", "includeThoughts": True}),
        ("models/gemini-3.1-pro-preview", "medium", {"thinkingLevel": "MEDIUM", "includeThoughts": True}),
    ],
)
def test_thinking_is_asked_for_as_each_model_accepts(name, thinking, config):
    assert sent(model=name, thinking=thinking)["generationConfig"].get("thinkingConfig") == config


@pytest.mark.parametrize(
    ("tools", "schema", "native"), [([], SHAPE, True), ([LOOK], SHAPE, False), ([], {"$ref": "#"}, False)]
)
def test_a_schema_is_sent_only_where_it_is_accepted(tools, schema, native):
    assert (
        "responseJsonSchema" in sent(model="gemini-2.5-pro", tools=tools, schema=schema)["generationConfig"]
    ) is native


def test_models_are_listed_with_the_key():
    request = gemini.models_request(Endpoint("mine", "gemini", "any", "http://127.0.0.1:1/", "key"))
    assert request[:3] == ("http://127.0.0.1:1/v1beta/models?pageSize=1000", {"x-goog-api-key": "key"}, None)


def test_a_json_array_is_read_and_thoughts_count_as_output():
    usage = {"promptTokenCount": 10, "cachedContentTokenCount": 4, "candidatesTokenCount": 2, "thoughtsTokenCount": 5}
    first = response({"text": "Hm.", "thought": True}, finish=None, usageMetadata=usage)
    reply = decoded(json.dumps([first, response({"text": "Né"}, finish="MAX_TOKENS", usageMetadata={})])).message()
    assert (reply["content"], reply["reasoning"], reply["cut_off"]) == ("Né", "Hm.", True)
    assert reply["usage"] == {"input": 10, "output": 7, "cached": 4, "cache_written": 0}


def test_a_stream_without_a_finish_reason_is_not_whole():
    assert not decoded(sse(response({"text": "Hel"}, finish=None))).finished


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        (sse({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), "400.*PROHIBITED_CONTENT"),
        (sse({"candidates": [{"finishReason": "SAFETY"}]}), "400.*SAFETY"),
        (sse(response(finish="MALFORMED_FUNCTION_CALL")), "500.*MALFORMED_FUNCTION_CALL"),
        (sse({"error": {"code": 503, "message": "Overloaded"}}), "503.*Overloaded"),
        (json.dumps({"error": {"code": 503, "message": "Overloaded"}}, indent=2), "503.*Overloaded"),
    ],
)
def test_a_failed_stream_gives_its_reason_and_whether_to_retry(ending, said):
    with pytest.raises(StreamError, match=said):
        decoded(sse(response({"text": "Hel"}, finish=None)) + ending)


def test_a_rate_limit_is_waited_out_and_a_bad_key_is_named(infer, model):
    limit = {"error": {"code": 429, "message": "Slow down.", "details": [{"retryDelay": "0.01s"}]}}
    bad_key = {"error": {"code": 400, "message": "API key not valid.", "status": "INVALID_ARGUMENT"}}
    model.play(Http(json.dumps(limit), 429), Http(json.dumps(bad_key), 400))
    infer.without_model()
    infer.configure({"models": {"mine": {"provider": "gemini", "base_url": model.url, "api_key": "key"}}})
    assert "GEMINI_API_KEY" in infer("-m", "mine", "Hi", status=1).stderr
    assert len(model.requests) == 2
