"""The encoders and decoders against a server that somebody else wrote."""

import pytest

from support.command import read_jsonl

pytestmark = [pytest.mark.xdist_group("local"), pytest.mark.timeout(1800)]


@pytest.mark.parametrize("provider", ["openai-compatible", "openai", "anthropic"])
def test_a_real_model_completes_a_task_with_a_tool(infer, local_model, workspace, tmp_path, provider):
    entry = {"provider": provider, "model": local_model.model, "base_url": local_model.url, "temperature": 0}
    infer.configure({"models": {"real": entry | {"api_key": local_model.api_key, "max_tokens": 200}}})
    session = tmp_path / "session.jsonl"
    assert str(workspace) in infer("-m", "real", "-S", session, "what directory am I in", timeout=600).stdout
    log = read_jsonl(session)
    assert any(entry["role"] == "tool" and str(workspace) in entry["content"] for entry in log)
    replies = [entry for entry in log if entry["role"] == "assistant"]
    assert len(replies[0]["tool_calls"]) == 1
    assert replies[-1]["usage"]["input"] > replies[0]["usage"]["input"] > 0
