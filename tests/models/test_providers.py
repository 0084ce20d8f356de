import json

import pytest

from infer.host.settings.load import load
from infer.models.choose import endpoint_for
from infer.models.providers import PROVIDERS
from support.command import write
from support.model import LAST_WORD, Http, ScriptedModel, bash, delta, sse


def named(infer, **models):
    infer.without_model()
    infer.configure({"models": models, "default_model": next(iter(models))})


@pytest.mark.parametrize("vendor", [name for name, row in PROVIDERS.items() if row.keys and row.url])
def test_a_key_and_a_model_name_are_enough(home, workspace, vendor):
    env = {"HOME": str(home), PROVIDERS[vendor].keys[0]: "k"}
    env |= {"CLOUDFLARE_ACCOUNT_ID": "account", "AZURE_OPENAI_ENDPOINT": "https://mine.openai.azure.com/"}
    endpoint = endpoint_for(load(workspace, env), f"{vendor}/some/model")
    assert (endpoint.url[:8], endpoint.key, endpoint.model) == ("https://", "k", "some/model")
    assert endpoint.wire.models_request(endpoint).url.startswith(endpoint.url.partition("?")[0])


@pytest.mark.parametrize(
    ("version", "path"),
    [
        ("2025-04-01", "/openai/deployments/mine/chat/completions?api-version=2025-04-01"),
        ("", "/openai/v1/chat/completions"),
    ],
)
def test_azure_is_addressed_by_deployment(infer, model, version, path):
    entry = {"provider": "azure", "model": "gpt-4o", "api_key": "k", "deployment_name": "mine", "api_version": version}
    named(infer, work=entry | {"api_base": model.url.removesuffix("v1")})
    infer("hi")
    seen = model.requests[0]
    assert (seen.path, seen.headers["api-key"], seen.body["model"]) == (path, "k", "mine")


def test_a_fallback_takes_over_when_a_provider_is_down_and_stays(infer, model):
    spare = ScriptedModel().start()
    named(infer, main={"base_url": model.url}, spare={"base_url": spare.url})
    env = {"INFER_AGENT_FALLBACK_MODELS": "spare", "INFER_CLIENT_RETRY_MAX_ATTEMPTS": "1"}
    model.play(Http("{}", 503), Http("{}", 401))
    spare.play(bash("true"))
    done = infer("hi", env=env)
    assert (done.stdout, "Falling back to spare" in done.stderr) == (LAST_WORD + "\n", True)
    infer("a wrong key is not an outage", env=env, status=1)
    assert (len(model.requests), len(spare.requests)) == (2, 2)
    spare.stop()


def test_a_prefix_sets_thinking_for_its_prompt_alone(infer, model):
    infer("--thinking", "high", "repl", stdin="/nothink one\ntwo\n")
    infer("/think three", stdin="/nothink is only text here")
    one, two, three = (seen.body for seen in model.requests)
    assert (one["chat_template_kwargs"], one["messages"][-1]["content"]) == ({"enable_thinking": False}, "one")
    assert (two["reasoning_effort"], three["chat_template_kwargs"]) == ("high", {"enable_thinking": True})


def test_qwen3_is_told_not_to_think_unless_asked(infer, model):
    infer("-m", "qwen3:8b", "hi")
    infer("-m", "qwen3:8b", "--think", "hi")
    assert [seen.messages[0]["content"].endswith("/no_think") for seen in model.requests] == [True, False]


def test_reasoning_is_shown_on_request(infer, model):
    model.play(then=Http(sse(delta(reasoning_content="pondering"), delta("stop", content="Four."))))
    assert infer("2+2").stderr == ""
    done = infer("--show-thinking", "2+2")
    assert (done.stdout, done.stderr) == ("Four.\n", "pondering\n")


def test_request_debug_shows_neither_keys_nor_base64(infer, model, workspace):
    write(workspace / "a.png", b"\x89PNG\r\n\x1a\n" + bytes(3000))
    shown = infer("--request-debug", "-i", "a.png", "describe").stderr
    assert json.loads(shown[shown.index("{") :])["messages"][-1]["content"][0]["text"] == "describe"
    assert "key-for-the-tests" not in shown
    assert "AAAA" not in shown
