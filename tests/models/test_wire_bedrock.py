import json
import os
import struct
from datetime import datetime
from zlib import crc32

import pytest
from botocore.config import Config
from botocore.exceptions import EventStreamError
from botocore.session import Session
from botocore.validate import validate_parameters

from infer.core.errors import ModelError
from infer.core.messages import Call, user
from infer.core.model import Request
from infer.core.tools import Tool
from infer.models.endpoint import Endpoint
from infer.models.history import History
from infer.models.wire import bedrock
from infer.models.wire.draft import Draft, StreamError
from support.command import write
from support.model import Http

CLAUDE, NOVA, LLAMA = (
    "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "us.amazon.nova-2-lite-v1:0",
    "meta.llama4-scout-17b",
)
KEYS = {"AWS_ACCESS_KEY_ID": "FROMVARIABLE", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_SESSION_TOKEN": "session"}
PNG = "data:image/png;base64,aW1hZ2U="
IMAGE = {"image": {"format": "png", "source": {"bytes": "aW1hZ2U="}}}
POINT = {"cachePoint": {"type": "default"}}
SHAPE = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"], "additionalProperties": False}
LOOK = Tool("look", "", SHAPE, None, None)
HELLO = [user("Hi")]
STEP = [
    user("Look twice.", images=[PNG]),
    {"role": "assistant", "content": "\n", "tool_calls": [Call(name, "look", "{}").as_json() for name in "ab"]},
    {"role": "tool", "tool_call_id": "a", "content": "Seen.", "images": [PNG]},
    {"role": "tool", "tool_call_id": "b", "content": "", "error": True},
]


@pytest.fixture(autouse=True)
def no_real_account(monkeypatch, infer):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    infer.without_model()
    infer.env |= {"AWS_EC2_METADATA_DISABLED": "true", "BOTO_CONFIG": os.devnull}
    for name in ("HOME", "AWS_EC2_METADATA_DISABLED", "BOTO_CONFIG"):
        monkeypatch.setenv(name, infer.env[name])


@pytest.fixture
def client(model):
    config = Config(proxies={}, retries={"total_max_attempts": 1})
    keys = {name.lower(): value for name, value in KEYS.items()}
    return Session().create_client("bedrock-runtime", "eu-west-1", endpoint_url=model.url, config=config, **keys)


@pytest.fixture
def at(infer):
    def endpoint(env=KEYS, url="", key="", name=NOVA, **options):
        return Endpoint("mine", "bedrock", name, url, key, options, infer.env | env)

    return endpoint


def hello(endpoint):
    return bedrock.encode(endpoint, Request("", HELLO))


def sent(messages=HELLO, model=CLAUDE, options=None, **fields):
    """The body, once botocore's description of the service has accepted it."""
    endpoint = Endpoint("mine", "bedrock", model, "http://127.0.0.1:1", "token", options or {})
    body = json.loads(
        bedrock.encode(endpoint, History(endpoint).fit(Request("Be brief.", list(messages), **fields))).body
    )
    validate_parameters(
        body | {"modelId": model}, Session().get_service_model("bedrock-runtime").shape_for("ConverseStreamRequest")
    )
    return body


def frame(kind, sort="event", **payload):
    fields = {":message-type": sort, f":{sort}-type": kind, ":content-type": "application/json"}
    headers = b"".join(
        struct.pack(f">B{len(k)}sBH", len(k), k.encode(), 7, len(v)) + v.encode() for k, v in fields.items()
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    message = prelude + crc32(prelude).to_bytes(4) + headers + body
    return message + crc32(message).to_bytes(4)


def block(index, *deltas, start=None):
    opening = frame("contentBlockStart", contentBlockIndex=index, start=start) if start else b""
    middle = b"".join(frame("contentBlockDelta", contentBlockIndex=index, delta=delta) for delta in deltas)
    return opening + middle + frame("contentBlockStop", contentBlockIndex=index)


def thought(index, *pieces):
    return block(index, *({"reasoningContent": piece} for piece in pieces))


def echo(index, word):
    pieces = ({"toolUse": {"input": piece}} for piece in ('{"command": ', f'"echo {word}"}}'))
    return block(index, *pieces, start={"toolUse": {"toolUseId": word, "name": "bash"}})


def stop(reason="end_turn", **usage):
    usage = {"inputTokens": 10, "outputTokens": 2, "totalTokens": 12} | usage
    return frame("messageStop", stopReason=reason) + frame("metadata", usage=usage, metrics={"latencyMs": 1})


def decoded(body):
    draft = Draft(lambda event: None)
    bedrock.decode((bytes([byte]) for byte in body), draft)
    return draft


DONE = block(0, {"text": "Done."}) + stop()


def test_botocore_reads_the_frames_that_these_tests_build(client, model):
    model.play(Http(echo(0, "one") + frame("throttlingException", "exception", message="Slow down.")))
    stream = iter(client.converse_stream(modelId=NOVA)["stream"])
    assert next(stream)["contentBlockStart"]["start"] == {"toolUse": {"toolUseId": "one", "name": "bash"}}
    with pytest.raises(EventStreamError, match="Slow down"):
        list(stream)


@pytest.mark.parametrize("name", [NOVA, "arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/abc"])
def test_the_path_and_signature_are_those_of_botocores_client(client, model, at, monkeypatch, name):
    monkeypatch.setattr("botocore.auth.get_current_datetime", lambda: datetime(2026, 1, 1))
    ours = hello(at(url=model.url, name=name, region="eu-west-1"))
    model.play(Http(DONE))
    client.meta.events.register("before-call.*.*", lambda params, **_: params.update(body=ours.body))
    client.converse_stream(modelId=name)
    [theirs] = model.requests
    assert ours.url == model.url.removesuffix("/v1") + theirs.path
    assert "Signature=" in ours.headers["Authorization"]
    assert ours.headers.items() <= theirs.headers.items()


def test_parallel_calls_run_and_reasoning_goes_back_unchanged_in_its_place(infer, model, home):
    signed = thought(0, {"text": "H"}, {"text": "m."}, {"signature": "sig"})
    redacted = thought(2, {"redactedContent": "YQ=="}, {"redactedContent": "Yg=="})
    model.play(
        Http(signed + block(1, {"text": "Running."}) + redacted + echo(3, "one") + echo(4, "two") + stop("tool_use")),
        Http(DONE),
    )
    keys = json.dumps({"Version": 1, "AccessKeyId": "FROMPROCESS", "SecretAccessKey": "secret"})
    script = write(home / "keys.sh", f"echo asked >> {home}/asked; echo '{keys}'")
    write(home / ".aws/config", f"[profile work]\nregion = eu-west-3\ncredential_process = sh {script}\n")
    infer.configure(
        {"models": {"mine": {"provider": "bedrock", "model": CLAUDE, "base_url": model.url, "aws_profile": "work"}}}
    )
    assert infer("-m", "mine", "Run both.", env=KEYS).stdout.strip() == "Done."
    last = model.requests[-1]
    assert "FROMPROCESS" in last.headers["Authorization"]
    assert "/eu-west-3/bedrock/" in last.headers["Authorization"]
    assert (home / "asked").read_text() == "asked\n"
    _, reply, results = last.messages
    assert reply["content"] == [
        {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "sig"}}},
        {"text": "Running."},
        {"reasoningContent": {"redactedContent": "YWI="}},
        *(
            {"toolUse": {"toolUseId": word, "name": "bash", "input": {"command": f"echo {word}"}}}
            for word in ("one", "two")
        ),
    ]
    assert [each["toolResult"]["content"][0]["text"].strip() for each in results["content"][:2]] == ["one", "two"]


def test_a_token_and_a_name_are_enough_and_a_throttled_stream_is_retried(infer, model):
    model.play(
        Http(block(0, {"text": "Do"}) + frame("throttlingException", "exception", message="Slow down.")), Http(DONE)
    )
    infer.configure({"client": {"retry": {"initial_backoff_sec": 0}}})
    env = {"AWS_BEARER_TOKEN_BEDROCK": "token", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": model.url}
    assert infer("-m", f"bedrock/{NOVA}", "Hi", env=env).stdout.strip() == "Done."
    assert [seen.headers["Authorization"] for seen in model.requests] == ["Bearer token"] * 2


def test_the_region_comes_from_the_entry_then_the_variable_then_the_profile(at, home):
    write(home / ".aws/config", "[profile work]\nregion = us-west-2\nuse_fips_endpoint = true\n")
    variable = KEYS | {"AWS_REGION": "eu-west-1"}
    endpoints = [at(variable, region="us-east-1"), at(variable), at(KEYS | {"AWS_PROFILE": "work"})]
    assert [hello(endpoint).url.split("/")[2].removesuffix(".amazonaws.com") for endpoint in endpoints] == [
        "bedrock-runtime.us-east-1",
        "bedrock-runtime.eu-west-1",
        "bedrock-runtime-fips.us-west-2",
    ]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "needs a region"),
        ({"region": "us east"}, "not an AWS region"),
        ({"region": "us-east-1"}, "No AWS credentials"),
        ({"aws_profile": "absent"}, "absent.*could not be found"),
        ({"aws_profile": "broken"}, "AWS: .*No such file"),
    ],
)
def test_an_incomplete_account_is_explained(at, home, options, said):
    write(home / ".aws/config", f"[profile broken]\nregion = us-east-1\ncredential_process = {home}/absent\n")
    with pytest.raises(ModelError, match=said):
        hello(at({}, url="http://127.0.0.1:1", **options))


def test_models_are_listed_only_at_aws_itself(at):
    request = bedrock.models_request(at(region="us-east-1"))
    assert (request.url, request.body) == ("https://bedrock.us-east-1.amazonaws.com/foundation-models", None)
    assert "FROMVARIABLE" in request.headers["Authorization"]
    assert bedrock.models_request(at(url="http://127.0.0.1:1")) is None


def test_results_and_the_next_prompt_are_one_turn_without_blank_text():
    _, calls, results = sent([*STEP, user("And?")], NOVA, tools=[LOOK])["messages"]
    assert [list(each) for each in calls["content"]] == [["toolUse"]] * 2
    assert results["content"] == [
        {"toolResult": {"toolUseId": "a", "content": [{"text": "Seen."}, IMAGE], "status": "success"}},
        {"toolResult": {"toolUseId": "b", "content": [{"text": "(empty)"}], "status": "error"}},
        {"text": "And?"},
    ]


def test_other_families_get_no_status_and_see_images_after_the_results():
    assert sent(STEP, LLAMA, tools=[LOOK])["messages"][-1]["content"] == [
        {"toolResult": {"toolUseId": "a", "content": [{"text": "Seen."}]}},
        {"toolResult": {"toolUseId": "b", "content": [{"text": "(empty)"}]}},
        IMAGE,
    ]


def test_without_tools_calls_and_results_are_told_in_words():
    body = json.dumps(sent(STEP))
    assert not any(key in body for key in ("toolUse", "toolResult", "toolConfig"))
    assert all(words in body for words in ("Called look", "Seen."))


def test_a_reply_of_reasoning_alone_is_left_out():
    reply = decoded(thought(0, {"text": "Hm."}, {"signature": "sig"}) + stop("max_tokens")).message()
    messages = [user("a"), reply | {"model": f"bedrock/{NOVA}"}, user("b")]
    assert reply["cut_off"]
    assert sent(messages, NOVA, tools=[LOOK])["messages"] == [
        {"role": "user", "content": [{"text": "a"}, {"text": "b"}]}
    ]


def test_unsigned_reasoning_is_shown_but_not_kept_for_replay():
    reply = decoded(thought(0, {"text": "Hm."}) + DONE).message()
    assert (reply["reasoning"], reply.get("replay")) == ("Hm.", None)


@pytest.mark.parametrize(
    ("name", "marked"),
    [(CLAUDE, [0, 1, 4, 6]), (NOVA, [1]), (LLAMA, []), ("anthropic.claude-3-haiku-20240307-v1:0", [])],
)
def test_cache_points_go_only_where_the_model_takes_them(name, marked):
    body = sent([*STEP, {"role": "assistant", "content": "Seen."}, user("And?")], name, tools=[LOOK])
    places = [body["toolConfig"]["tools"], body["system"], *(turn["content"] for turn in body["messages"])]
    assert [place for place, blocks in enumerate(places) if blocks[-1] == POINT] == marked


@pytest.mark.parametrize(
    ("name", "thinking", "fields", "inference"),
    [
        (CLAUDE, "", [], ["maxTokens", "temperature"]),
        (CLAUDE, "high", ["thinking"], ["maxTokens"]),
        ("global.anthropic.claude-opus-4-6-v1", "low", ["output_config", "thinking"], ["maxTokens"]),
        (NOVA, "on", ["reasoningConfig"], ["maxTokens", "temperature"]),
        (NOVA, "high", ["reasoningConfig"], []),
        ("openai.gpt-oss-120b-1:0", "off", ["reasoning_effort"], ["maxTokens", "temperature"]),
        (LLAMA, "high", [], ["maxTokens", "temperature"]),
    ],
)
def test_thinking_is_asked_for_as_each_family_accepts(name, thinking, fields, inference):
    body = sent(model=name, thinking=thinking, options={"temperature": 0, "max_tokens": 4096})
    assert sorted(body.get("additionalModelRequestFields", {})) == fields
    assert sorted(body.get("inferenceConfig", {})) == inference


def test_claudes_budget_stays_below_the_limit():
    body = sent(thinking="high", options={"max_tokens": 8192})
    assert (
        body["additionalModelRequestFields"]["thinking"]["budget_tokens"] < body["inferenceConfig"]["maxTokens"] == 8192
    )


@pytest.mark.parametrize(
    ("name", "schema", "native"), [(CLAUDE, SHAPE, True), (CLAUDE, {"type": "object"}, False), (NOVA, SHAPE, False)]
)
def test_a_schema_is_sent_only_where_it_is_accepted(name, schema, native):
    assert ("outputConfig" in sent(model=name, schema=schema)) is native


def test_cached_tokens_count_as_input():
    usage = decoded(stop(cacheReadInputTokens=100, cacheWriteInputTokens=20)).usage
    assert usage == {"input": 130, "output": 2, "cached": 100, "cache_written": 20}


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (frame("validationException", "exception", message="Input is too long"), "400.*too long"),
        (frame("modelStreamErrorException", "exception", message="Broke"), "500.*Broke"),
        (block(0, {"text": "Not here."}) + stop("guardrail_intervened"), "400.*guardrail.*Not here"),
        (stop("malformed_tool_use"), "500.*malformed"),
    ],
    ids=["validation", "model", "guardrail", "malformed"],
)
def test_a_failed_stream_gives_its_reason_and_whether_to_retry(body, said):
    with pytest.raises(StreamError, match=said):
        decoded(body)


def test_a_damaged_or_cut_stream_is_never_taken_for_a_reply():
    with pytest.raises(ValueError, match="Checksum"):
        decoded(DONE.replace(b"Done", b"Gone"))
    assert not decoded(DONE[: DONE.index(b"end_turn")]).finished
