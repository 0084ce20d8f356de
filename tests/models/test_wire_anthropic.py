"""Anthropic's Messages format."""

import json

import pytest
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from pydantic import ValidationError

from infer.core.model import Request
from infer.models.wire import anthropic
from infer.models.wire.draft import StreamError
from support.model import Http, bash, sse
from support.wire import ASK, AWKWARD, CLOSED, NOT_STRICT, Wire, calling, conform, result

THOUGHT = {"type": "thinking", "thinking": "Let me see.", "signature": "c2ln"}
REDACTED = {"type": "redacted_thinking", "data": "c2VjcmV0"}
ADAPTIVE = {"type": "adaptive", "display": "summarized"}


def check(body):
    # The SDK has dropped `temperature`, which older models still take.
    conform({key: value for key, value in body.items() if key != "temperature"}, MessageCreateParamsStreaming)


wire = Wire(anthropic, "anthropic", "claude-sonnet-4-5", check)


def text(words):
    return {"type": "text", "text": words}


def use(call_id, name="ls", **arguments):
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def events(*blocks, stop="end_turn"):
    stream = [{"type": "message_start", "message": {"content": [], "usage": {"input_tokens": 9, "output_tokens": 1}}}]
    for index, block in enumerate(blocks):
        fields = [field for field in ("text", "thinking", "signature") if field in block]
        deltas = [{"type": f"{field}_delta", field: block[field]} for field in fields]
        start = block | dict.fromkeys(fields, "")
        if "input" in block:
            start["input"] = {}
            deltas = [{"type": "input_json_delta", "partial_json": letter} for letter in json.dumps(block["input"])]
        stream.append({"type": "content_block_start", "index": index, "content_block": start})
        stream += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        stream.append({"type": "content_block_stop", "index": index})
    end = {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 5}}
    return [*stream, end, {"type": "message_stop"}]


def says(*blocks):
    return Http(sse(*events(*blocks)))


def blocks_of(body):
    """Every block with its role and without its cache mark."""
    blocks = [(message["role"], block) for message in body["messages"] for block in message["content"]]
    return [(role, {key: block[key] for key in block if key != "cache_control"}) for role, block in blocks]


@pytest.fixture
def claude(infer, model):
    infer.without_model()
    entry = {"provider": "anthropic", "model": wire.model, "base_url": model.url.removesuffix("/v1"), "api_key": "k-1"}
    chat = {"provider": "openai-compatible", "model": "scripted", "base_url": model.url}
    infer.configure({"models": {"claude": entry, "opus": entry | {"model": "claude-opus-4-6"}, "chat": chat}})
    return infer


@pytest.mark.parametrize("block", [text("a") | {"colour": "red"}, {"type": "tool_use", "id": "a"}])
def test_the_check_against_the_sdk_sees_a_fault_deep_in_a_request(block):
    with pytest.raises((ValidationError, AssertionError)):
        check(wire.body() | {"messages": [{"role": "user", "content": [block]}]})


def test_an_awkward_history_becomes_alternating_turns_with_no_blank_text():
    body = wire.body(*AWKWARD)
    assert [message["role"] for message in body["messages"]] == ["user", "assistant", "user", "assistant", "user"]
    assert all(block["text"].strip() for _, block in blocks_of(body) if block["type"] == "text")
    asked, called, answered = (message["content"] for message in body["messages"][:3])
    assert [block["source"]["type"] for block in asked[1:]] == ["base64", "url", "base64"]
    assert [block["id"] for block in called[1:]] == [block["tool_use_id"] for block in answered[:2]]
    assert all(block["id"].isalnum() and block["input"] == {} for block in called[1:])
    assert called[1]["name"] == body["tools"][0]["name"]
    assert called[1]["name"].isidentifier()
    assert answered[0]["content"] == [text("(empty)")]
    assert answered[1]["is_error"]
    assert answered[1]["content"][1]["source"]["media_type"] == "image/png"


def test_a_history_of_calls_without_tools_declares_them_and_forbids_their_use():
    body = wire.body(ASK, calling("a", "b"), result("a"), result("b"), tools=())
    assert (len(body["tools"]), body["tool_choice"]) == (1, {"type": "none"})
    assert not wire.body(tools=()).keys() & {"tools", "tool_choice"}


def test_four_cache_marks_at_most_and_each_request_extends_the_last():
    before = []
    for length in (1, 2, 5, 6, 8, 10):
        body = wire.body(*AWKWARD[:length])
        assert blocks_of(body)[: len(before)] == before
        before = blocks_of(body)
    marked = [body["tools"], body["system"], body["messages"][-3]["content"], body["messages"][-1]["content"]]
    assert all("cache_control" in blocks[-1] for blocks in marked)
    assert json.dumps(body).count("cache_control") == 4


def test_an_aside_does_not_pay_to_cache_its_question():
    assert "cache_control" not in json.dumps(wire.body(aside=True)["messages"])


@pytest.mark.parametrize("streamed", [True, False])
def test_reasoning_goes_back_unchanged_and_in_order(streamed):
    search = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "q"}}
    blocks = [THOUGHT, REDACTED, text("One."), use("a", n=1), THOUGHT, search, text("Two."), use("b")]
    reply = wire.reply(*events(*blocks), whole=None if streamed else {"type": "message", "content": blocks})
    assert (reply["content"], reply["reasoning"]) == ("One.Two.", "Let me see." * 2)
    body = wire.body(ASK, reply, result("a"), result("b"), thinking="on")
    assert body["messages"][1]["content"] == blocks
    assert body["thinking"]["type"] == "enabled"


def test_an_answer_that_a_rule_rewrote_goes_back_as_rewritten():
    reply = wire.reply(*events(THOUGHT, text("```json\n{}\n```"))) | {"content": "{}"}
    assert wire.body(ASK, reply, ASK)["messages"][1]["content"] == [THOUGHT, text("{}")]


@pytest.mark.parametrize("blocks", [[THOUGHT | {"signature": ""}, text("So")], [THOUGHT]])
def test_thinking_that_is_unsigned_or_led_to_nothing_is_dropped(blocks):
    reply = wire.reply(*events(*blocks, stop="max_tokens"))
    assert reply["cut_off"]
    assert "thinking" not in json.dumps(wire.body(ASK, reply, ASK))


def test_a_turn_that_began_without_thinking_goes_on_without_a_budget():
    history = [ASK, calling("a"), result("a")]
    assert "thinking" not in wire.body(*history, thinking="on")
    assert "thinking" not in wire.body(*history, ASK, thinking="on")
    assert "thinking" in wire.body(*history, {"role": "assistant", "content": "Lunch."}, ASK, thinking="on")
    assert wire.body(*history, thinking="on", model="claude-opus-4-6")["thinking"] == ADAPTIVE


@pytest.mark.parametrize(
    ("name", "level", "thinking", "effort"),
    [
        ("claude-3-5-haiku-20241022", "high", None, None),
        ("claude-sonnet-4-20250514", "low", {"type": "enabled", "budget_tokens": 2048}, None),
        ("claude-haiku-4-5", "off", {"type": "disabled"}, None),
        ("claude-opus-4-6", "", None, None),
        ("claude-opus-4-6", "on", ADAPTIVE, None),
        ("claude-sonnet-5-6", "high", ADAPTIVE, "high"),
        ("claude-opus-5", "off", {"type": "disabled"}, None),
        ("claude-haiku-5-5", "off", {"type": "disabled"}, None),
        ("claude-sonnet-5-5", "off", {"type": "between_tools"}, None),
        ("claude-opus-5-5", "off", None, "low"),
        ("claude-fable-5", "off", None, "low"),
    ],
)
def test_thinking_is_asked_for_in_the_models_own_terms(name, level, thinking, effort):
    body = wire.body(model=name, thinking=level)
    assert (body.get("thinking"), body.get("output_config", {}).get("effort")) == (thinking, effort)


def test_the_budget_stays_below_the_output_limit():
    assert 1024 <= wire.body(thinking="high", max_tokens=2000)["thinking"]["budget_tokens"] < 2000
    assert "thinking" not in wire.body(thinking="high", max_tokens=1000)


def test_the_output_limit_is_the_requests_then_the_entrys_and_never_above_the_models():
    assert wire.body(max_tokens=5, options={"max_tokens": 7})["max_tokens"] == 5
    assert wire.body(options={"max_tokens": 7})["max_tokens"] == 7
    assert wire.body(options={"max_tokens": 9000})["max_tokens"] == 9000
    assert wire.body(model="claude-3-haiku-20240307")["max_tokens"] == 4096


def test_temperature_goes_only_where_it_is_taken():
    options = {"temperature": 0}
    assert wire.body(options=options)["temperature"] == 0
    assert "temperature" not in wire.body(options=options, thinking="on")
    assert "temperature" not in wire.body(options=options, model="claude-opus-4-7")


def test_strict_output_is_asked_for_only_where_it_fits():
    config = wire.body(schema=CLOSED, model="claude-opus-4-6", thinking="low")["output_config"]
    assert config == {"effort": "low", "format": {"type": "json_schema", "schema": CLOSED}}
    assert "output_config" not in wire.body(schema=CLOSED, model="claude-3-7-sonnet-latest")
    assert not any("output_config" in wire.body(schema=schema) for schema in NOT_STRICT)


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/messages"])
def test_the_base_url_may_end_in_v1(ending):
    endpoint = wire.endpoint(url=f"http://localhost/api{ending}")
    assert anthropic.encode(endpoint, Request("", [ASK])).url == "http://localhost/api/v1/messages"
    listing = anthropic.models_request(endpoint)
    assert (listing.url, listing.body) == ("http://localhost/api/v1/models?limit=1000", None)
    assert listing.headers["x-api-key"] == "the-key"


def test_the_entrys_headers_and_fields_are_laid_over_ours():
    extra = {"thinking": {"display": "omitted"}, "stream": None}
    endpoint = wire.endpoint("claude-opus-4-6", headers={"X-Api-Key": "other"}, extra_body=extra)
    sent = anthropic.encode(endpoint, Request("", [ASK], thinking="on"))
    assert [value for name, value in sent.headers.items() if name.lower() == "x-api-key"] == ["other"]
    assert json.loads(sent.body)["thinking"] == {"type": "adaptive", "display": "omitted"}
    assert "stream" not in json.loads(sent.body)


def test_usage_is_gathered_over_events_and_input_includes_the_cache():
    start, *middle, end, stop = events(text("Hi"))
    start["message"]["usage"] |= {"cache_read_input_tokens": 100, "cache_creation_input_tokens": 20}
    end["usage"] |= {"input_tokens": 10, "cache_read_input_tokens": None}
    reply = wire.reply(start, {"type": "ping"}, *middle, {"type": "novelty"}, end, stop)
    assert reply["usage"] == {"input": 130, "output": 5, "cached": 100, "cache_written": 20}


@pytest.mark.parametrize("stop", ["max_tokens", "model_context_window_exceeded", "pause_turn"])
def test_a_reply_that_was_stopped_early_is_marked(stop):
    assert wire.reply(*events(text("So"), stop=stop))["cut_off"]


@pytest.mark.parametrize("stop", ["refusal", "schema_enforcement_failed"])
def test_a_reply_that_the_vendor_disowns_runs_no_call(stop):
    with pytest.raises(StreamError):
        wire.draft(*events(use("a"), stop=stop))


def test_the_command_runs_parallel_calls_and_replays_the_thinking(claude, model):
    blocks = [THOUGHT, use("a", "bash", command="echo one"), use("b", "bash", command="echo two")]
    model.play(says(*blocks), says(text("Both ran.")))
    assert claude("-m", "claude", "--thinking", "on", "go").stdout == "Both ran.\n"
    last = model.requests[-1]
    check(last.body)
    assert (last.path, last.headers["x-api-key"]) == ("/v1/messages", "k-1")
    assert last.messages[1]["content"] == blocks
    assert [block["content"][0]["text"].strip() for block in last.messages[2]["content"]] == ["one", "two"]


@pytest.mark.parametrize("ending", [[], [{"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}]])
def test_a_stream_that_breaks_off_is_discarded_and_tried_again(claude, model, workspace, ending):
    model.play(Http(sse(*events(use("a", "bash", command="touch ran"))[:-2], *ending)), says(text("Whole.")))
    assert claude("-m", "claude", "go").stdout == "Whole.\n"
    assert model.requests[0].body == model.requests[1].body
    assert not (workspace / "ran").exists()


def test_a_refused_signature_is_left_out_of_a_second_try(claude, model):
    error = {"error": {"type": "invalid_request_error", "message": "Invalid `signature` in `thinking` block"}}
    model.play(says(THOUGHT, use("a", "bash", command="true")), Http(json.dumps(error), 400), says(text("Fine.")))
    assert claude("-m", "claude", "--thinking", "on", "go").stdout == "Fine.\n"
    assert not {"thinking", "signature"} & set(model.requests[-1].raw.decode().split('"'))


def test_a_conversation_changes_vendor_and_model_and_each_gets_only_its_own_reasoning(claude, model, tmp_path):
    steps = [says(THOUGHT, use("a", "bash", command="echo one")), says(text("A")), bash("echo two"), "B"]
    model.play(*steps, says(text("C")), says(text("D")))
    answers = [
        claude("-m", name, "-S", tmp_path / "s.jsonl", "go").stdout for name in ("claude", "chat", "opus", "claude")
    ]
    assert "".join(answers).split() == ["A", "B", "C", "D"]
    assert [b"c2ln" in seen.raw for seen in model.requests] == [False, True, False, False, False, True]
    check(model.requests[-1].body)
    assert [block["type"] for _, block in blocks_of(model.requests[-1].body)].count("tool_result") == 2
