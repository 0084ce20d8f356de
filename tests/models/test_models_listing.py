"""`infer models`."""

import json

from infer.app.model.listing import list_models
from infer.host.settings.load import load
from infer.models.providers import PROVIDERS
from support.model import Http


def test_the_models_of_the_url_are_listed_with_the_current_one_marked(infer, model):
    model.pages["/v1/models"] = Http('{"data": [{"id": "scripted"}, {"id": "gpt-4o"}]}')
    assert [line.split() for line in infer("models").stdout.splitlines()[1:]] == [
        ["*", "scripted", "unknown", "unknown"],
        ["gpt-4o", "128,000", "paid", "$2.50", "/", "$10.00"],
    ]
    assert [row["name"] for row in json.loads(infer("models", "PAID", "gpt", "--format", "json").stdout)] == ["gpt-4o"]
    assert "No model matches" in infer("models", "nothing-like-it").stdout


def test_a_refusing_url_or_a_missing_key_is_reported_and_the_rest_is_listed(infer, model):
    infer.without_model()
    fast = {"provider": "anthropic", "model": "claude-haiku-4-5", "api_key": "k", "context_size": 9000}
    infer.configure({"url": model.url, "model": "fast", "models": {"fast": fast, "keyless": {"provider": "groq"}}})
    model.pages["/v1/models"] = Http("{}", 401)
    done = infer("models", "--format", "json")
    rows = [(row["name"], row["current"], row["context_size"], row["billing"]) for row in json.loads(done.stdout)]
    assert rows == [("fast", True, 9000, "paid"), ("local", False, 16384, "free")]
    assert "GROQ_API_KEY" in done.stderr
    assert "401" in done.stderr


def test_running_servers_and_providers_with_a_key_are_listed(home, workspace, model, monkeypatch):
    for vendor, provider in list(PROVIDERS.items()):
        if provider.billing == "free":
            url = model.url if vendor == "vllm" else f"{model.url}/absent"
            monkeypatch.setitem(PROVIDERS, vendor, provider._replace(url=url))
    keys = {"ANTHROPIC_API_KEY": "k", "OLLAMA_API_KEY": "k"}
    choices = list_models(load(workspace, {"HOME": str(home), **keys}))
    billing = {choice.name: choice.billing for choice in choices}
    assert (billing["vllm/scripted"], billing["anthropic/claude-haiku-4-5"]) == ("free", "paid")
    assert {name.partition("/")[0] for name in billing} == {"local", "vllm", "anthropic", "ollama_cloud"}
    assert [choice.name for choice in choices if choice.current] == [
        f"anthropic/{PROVIDERS['anthropic'].default_model}"
    ]
