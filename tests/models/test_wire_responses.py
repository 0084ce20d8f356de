"""OpenAI's Responses format."""

import json

import pytest
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from pydantic import ValidationError

from infer.models.wire import responses
from infer.models.wire.draft import StreamError
from support.model import Http, sse
from support.wire import ASK, AWKWARD, CLOSED, NOT_STRICT, Wire, calling, conform, result

SUMMARY = [{"type": "summary_text", "text": "Let me see."}]
THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": SUMMARY, "encrypted_content": "c2VjcmV0"}
USAGE = {"input_tokens": 50, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 30, "cache_write_tokens": 5}}


def check(body):
    conform(body, ResponseCreateParamsStreaming)


wire = Wire(responses, "openai", "gpt-5", check)


def text(words, **extra):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": words}], **extra}


def use(call_id, name="ls", **arguments):
    return {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)}


def events(*items, status="completed", **response):
    """As some gateways send them: an item's id changes with each event, and the last event lists no output."""
    stream = [{"type": "response.created", "response": {"output": []}}]
    for index, item in enumerate(items):
        begun = item | {"id": f"begun_{index}", "content": [], "arguments": "", "encrypted_content": "partial"}
        deltas = [("output_text", part["text"]) for part in item.get("content", ())]
        deltas += [("reasoning_summary_text", part["text"]) for part in item.get("summary", ())]
        deltas += [("function_call_arguments", letter) for letter in item.get("arguments", "")]
        about = {"output_index": index, "item_id": f"growing_{index}"}
        stream.append({"type": "response.output_item.added", "output_index": index, "item": begun})
        stream += [{"type": f"response.{kind}.delta", "delta": delta} | about for kind, delta in deltas]
        stream.append({"type": "response.output_item.done", "output_index": index, "item": {"id": "done"} | item})
    return [*stream, {"type": f"response.{status}", "response": {"output": [], "usage": USAGE} | response}]


def says(*items, **ending):
    return Http(sse(*events(*items, **ending)))


@pytest.fixture
def gpt(infer, model):
    infer.without_model()
    entry = {"provider": "openai", "model": wire.model, "base_url": model.url, "api_key": "k-1"}
    infer.configure({"models": {"gpt": entry, "claude": entry | {"provider": "anthropic", "model": "claude-opus-5"}}})
    return infer


@pytest.mark.parametrize("item", [use("a") | {"colour": "red"}, THOUGHT | {"summary": [{"text": 1}]}])
def test_the_check_against_the_sdk_sees_a_fault_deep_in_a_request(item):
    with pytest.raises(ValidationError):
        check(wire.body() | {"input": [item]})


def test_an_awkward_history_is_valid_and_each_request_extends_the_last():
    body = wire.body(*AWKWARD)
    items = body["input"]
    assert [part["type"] for part in items[0]["content"]] == ["input_text", "input_image", "input_image"]
    assert [item["call_id"] for item in items[3:5]] == [item["call_id"] for item in items[5:7]]
    assert all(len(item["call_id"]) <= 64 and item["arguments"] == "{}" for item in items[3:5])
    assert items[3]["name"] == body["tools"][0]["name"]
    assert items[3]["name"].isidentifier()
    assert [part["type"] for part in items[6]["output"]] == ["input_text", "input_image"]
    for length in (1, 2, 5, 6, 8):
        earlier = wire.body(*AWKWARD[:length])
        assert earlier == body | {"input": items[: len(earlier["input"])]}


def test_tools_are_not_strict_and_a_history_of_calls_needs_none():
    assert wire.body()["tools"][0]["strict"] is False
    assert "tools" not in wire.body(ASK, calling("a"), result("a"), tools=(), thinking="high")


@pytest.mark.parametrize("streamed", [True, False])
def test_encrypted_reasoning_and_phases_go_back_in_order(streamed):
    items = [THOUGHT, text("One.", phase="commentary"), use("a", n=1), THOUGHT | {"id": "rs_2"}, use("b")]
    whole = {"object": "response", "status": "completed", "error": None, "output": items, "usage": USAGE}
    reply = wire.reply(*events(*items), whole=None if streamed else whole)
    assert (reply["content"], reply["reasoning"]) == ("One.", "Let me see." * 2)
    assert reply["usage"] == {"input": 50, "output": 7, "cached": 30, "cache_written": 5}
    body = wire.body(ASK, reply, result("a"), result("b"))
    assert (body["store"], body["include"]) == (False, ["reasoning.encrypted_content"])
    assert body["input"][1:6] == [items[0], items[1] | {"content": "One."}, *items[2:]]


@pytest.mark.parametrize("items", [[THOUGHT | {"encrypted_content": None}, text("So")], [THOUGHT]])
def test_reasoning_that_is_only_an_id_or_led_to_nothing_is_not_sent(items):
    assert "rs_1" not in json.dumps(wire.body(ASK, wire.reply(*events(*items)), ASK))


@pytest.mark.parametrize("listed", [True, False])
def test_items_that_are_never_called_done_still_count_once(listed):
    items = [text("Hi"), use("a", n=1)]
    stream = [event for event in events(*items, output=items * listed) if not event["type"].endswith("item.done")]
    reply = wire.reply({"type": "keepalive"}, *stream, "[DONE]")
    assert (reply["content"], [call["function"]["arguments"] for call in reply["tool_calls"]]) == ("Hi", ['{"n": 1}'])


def test_a_refusal_is_the_answer():
    refusal = text("") | {"content": [{"type": "refusal", "refusal": "No."}]}
    assert wire.reply(whole={"status": "completed", "output": [refusal]})["content"] == "No."
    assert wire.reply({"type": "response.refusal.delta", "delta": "No."}, *events(output=[refusal]))["content"] == "No."


@pytest.mark.parametrize(
    "stream",
    [
        [{"type": "error", "code": "server_error", "message": "Oops"}],
        [{"error": {"message": "Oops"}}],
        events(status="failed", error={"code": "server_error", "message": "Oops"}),
        events(status="failed"),
        events(status="incomplete", incomplete_details={"reason": "content_filter"}),
    ],
)
def test_a_failure_inside_the_stream_is_an_error(stream):
    with pytest.raises(StreamError):
        wire.draft(*stream)


def test_a_stream_without_its_last_event_is_not_whole():
    assert not wire.draft(*events(text("So"))[:-1], "[DONE]").finished


@pytest.mark.parametrize(
    ("name", "level", "effort", "takes_temperature"),
    [
        ("gpt-4.1", "high", None, True),
        ("gpt-5-chat-latest", "on", None, True),
        ("o3", "off", "low", False),
        ("gpt-5", "", None, False),
        ("gpt-5-mini", "off", "minimal", False),
        ("gpt-5-pro", "low", None, False),
        ("gpt-5.1-codex", "off", "low", False),
        ("gpt-5.4", "off", "none", True),
        ("gpt-5.4", "on", "medium", False),
        ("gpt-6-astra", "off", "low", False),
        ("my-deployment", "off", None, True),
        ("my-deployment", "high", "high", True),
    ],
)
def test_a_model_gets_only_the_effort_and_temperature_that_it_takes(name, level, effort, takes_temperature):
    body = wire.body(model=name, thinking=level, options={"temperature": 0})
    assert (body.get("reasoning", {}).get("effort"), "temperature" in body) == (effort, takes_temperature)


def test_the_output_limit_is_the_requests_then_the_entrys_and_never_below_the_least_allowed():
    assert wire.body(max_tokens=5, options={"max_tokens": 70})["max_output_tokens"] == 16
    assert wire.body(options={"max_tokens": 70})["max_output_tokens"] == 70
    assert "max_output_tokens" not in wire.body()


def test_strict_output_is_asked_for_only_where_it_fits():
    assert wire.body(schema=CLOSED | {"$schema": "any"})["text"]["format"]["schema"] == CLOSED
    assert "text" not in wire.body(schema=CLOSED, model="gpt-4-turbo")
    assert not any("text" in wire.body(schema=schema) for schema in NOT_STRICT)


def test_models_are_listed_with_the_key():
    listing = responses.models_request(wire.endpoint())
    assert listing[:3] == ("http://127.0.0.1:1/v1/models", {"Authorization": "Bearer the-key"}, None)


def test_the_command_runs_parallel_calls_and_another_vendor_takes_over(gpt, model, tmp_path):
    items = [THOUGHT, use("a", "bash", command="echo one"), use("b", "bash", command="echo two")]
    other = {"type": "message", "content": [{"type": "text", "text": "Indeed."}]}
    model.play(says(*items), says(text("Both ran.")), Http(json.dumps(other)))
    assert gpt("-m", "gpt", "-S", tmp_path / "s.jsonl", "go").stdout == "Both ran.\n"
    last = model.requests[-1]
    check(last.body)
    assert (last.path, last.headers["Authorization"]) == ("/v1/responses", "Bearer k-1")
    assert last.body["input"][1:4] == items
    assert [item["output"].strip() for item in last.body["input"][4:]] == ["one", "two"]
    assert gpt("-m", "claude", "-S", tmp_path / "s.jsonl", "sure?").stdout == "Indeed.\n"
    assert [block["type"] for block in model.requests[-1].messages[1]["content"]] == ["tool_use", "tool_use"]


def test_a_call_cut_off_by_the_limit_is_not_run_and_goes_back_as_valid_json(gpt, model):
    cut = use("a", "bash") | {"arguments": '{"command": "ech'}
    model.play(says(cut, status="incomplete", incomplete_details={"reason": "max_output_tokens"}), says(text("Oh.")))
    gpt("-m", "gpt", "go")
    *_, call, output = model.requests[-1].body["input"]
    assert call["arguments"] == "{}"
    assert "output limit" in output["output"]
