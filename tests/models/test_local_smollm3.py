"""The default model doing real work."""

import json

import pytest

from infer.host.settings.schema.local import DEFAULT_MODEL
from support.command import read_jsonl
from support.local import post, tokenizes_like

pytestmark = [pytest.mark.xdist_group("local"), pytest.mark.timeout(1800)]

LOG = """\
10:02:11 INFO  starting orders-api 2.4.1
10:02:11 INFO  loading /etc/orders/config.toml
10:02:12 ERROR psycopg.OperationalError: password authentication failed for user "orders"
10:02:12 INFO  exiting with status 1
"""


def test_it_finds_the_directory_through_a_tool_call(infer, local_model, workspace, tmp_path):
    session = tmp_path / "session.jsonl"
    assert str(workspace) in infer("-m", "local", "-S", session, "what directory am I in", timeout=600).stdout
    assert any(entry["role"] == "tool" and str(workspace) in entry["content"] for entry in read_jsonl(session))


def test_it_names_the_error_in_a_piped_log(infer, local_model):
    answer = infer("-m", "local", "why did this fail", stdin=LOG, timeout=600).stdout.lower()
    assert "password" in answer
    assert "authentication" in answer


def test_token_ids_are_those_of_its_own_tokenizer(local_model):
    assert tokenizes_like(local_model, DEFAULT_MODEL)


def test_every_wire_format_gets_a_real_tool_call_and_the_next_request_hits_the_cache(local_model):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    named = {"name": "weather", "description": "The weather in a city."}
    function = named | {"parameters": schema}
    messages = [{"role": "user", "content": "What is the weather in Oslo?"}]
    chat = {"messages": messages, "tools": [{"type": "function", "function": function}]}

    first = post(local_model, "/v1/chat/completions", chat)
    reply = first["choices"][0]["message"]
    (call,) = reply["tool_calls"]
    assert json.loads(call["function"]["arguments"]) == {"city": "Oslo"}

    history = [*messages, reply, {"role": "tool", "tool_call_id": call["id"], "content": "17 degrees"}]
    second = post(local_model, "/v1/chat/completions", chat | {"messages": history})
    assert "17" in second["choices"][0]["message"]["content"]
    assert second["timings"]["cache_n"] >= first["usage"]["total_tokens"] - 1

    body = {"input": messages, "tools": [{"type": "function", **function}]}
    assert post(local_model, "/v1/responses", body)["output"][-1]["type"] == "function_call"

    body = {"messages": messages, "max_tokens": 100, "tools": [named | {"input_schema": schema}]}
    assert post(local_model, "/v1/messages", body)["content"][-1]["input"] == {"city": "Oslo"}
