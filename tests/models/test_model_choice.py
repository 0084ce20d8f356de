import json
import socket

import pytest

from infer.host.settings.load import load
from infer.models.choose import configured_name, endpoint_for
from infer.models.discover import discover
from infer.models.providers import LOCAL_SERVERS, PROVIDERS
from support.command import write
from support.model import Http


def chosen(infer, **overrides):
    settings = load(infer.workspace, infer.env, overrides)
    endpoint = endpoint_for(settings, configured_name(settings))
    return endpoint.url, endpoint.model, endpoint.key


@pytest.fixture
def no_local_server():
    for port in (11434, 1234, 8080):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                pytest.skip(f"something listens on port {port}, where infer would look for a model")


def test_with_a_url_the_name_goes_verbatim(infer, model):
    infer.configure({"models": {"fast": {"provider": "groq", "model": "other"}}})
    for name in ("fast", "local", "groq/llama"):
        assert chosen(infer, model=name)[:2] == (model.url, name)


def test_a_bare_name_means_ollama_and_a_vendor_gets_its_own_key(infer, workspace):
    infer.without_model()
    infer.configure({"api_key": "ollama"})
    write(workspace / ".env", "GROQ_API_KEY=from-dotenv\n")
    assert chosen(infer, model="hf.co/org/model:Q4")[1] == "hf.co/org/model:Q4"
    assert "localhost:11434" in chosen(infer, model="gemma4:latest")[0]
    assert chosen(infer, model="groq/meta/llama") == ("https://api.groq.com/openai/v1", "meta/llama", "from-dotenv")
    assert "Set OPENAI_API_KEY" in infer("-m", "openai/gpt-5", "hi", status=1).stderr


def test_a_named_model_brings_its_options(infer, model):
    infer.without_model()
    entry = {"provider": "openai-compatible", "model": "m", "base_url": model.url, "temperature": 0, "max_tokens": 9}
    infer.configure({"url": "http://127.0.0.1:1", "api_key": "not-for-it", "default_model": "fast", "models": {
        "fast": entry | {"headers": {"X-Team": "a"}, "extra_body": {"top_k": 3}}}})  # fmt: skip
    infer("hi")
    seen = model.requests[0]
    assert [seen.body[key] for key in ("model", "temperature", "max_tokens", "top_k")] == ["m", 0, 9, 3]
    assert (seen.headers["X-Team"], "Authorization" in seen.headers) == ("a", False)


def test_a_gateway_is_an_endpoint_unless_it_was_to_be_started(infer):
    infer.without_model()
    infer.env["GROQ_API_KEY"] = "k"
    infer.configure({"gateway": {"url": "http://localhost:8080"}, "agent": {"model": "groq/llama"}})
    assert chosen(infer)[:2] == ("http://localhost:8080/v1", "groq/llama")
    assert chosen(infer, **{"gateway.run": True})[:2] == ("https://api.groq.com/openai/v1", "llama")


def test_an_untrusted_project_may_pick_a_model_but_no_vendor_or_download(infer, model, workspace):
    write(workspace / ".infer.json", '{"model": "theirs"}')
    infer("hi", env={"INFER_MODEL": None})
    assert model.requests[0].body["model"] == "theirs"
    infer.without_model()
    for name in ("groq/llama", "local:someone/model"):
        write(workspace / ".infer.json", json.dumps({"model": name}))
        assert "infer trust" in infer("hi", env={"GROQ_API_KEY": "k", "https_proxy": model.url}, status=1).stderr


def test_a_running_server_is_found_before_a_key(infer, model, monkeypatch):
    for vendor in LOCAL_SERVERS:
        monkeypatch.setitem(
            PROVIDERS, vendor, PROVIDERS[vendor]._replace(url=model.url + "/x" * (vendor != "lmstudio"))
        )
    model.pages["/v1/models"] = Http('{"data": [{"id": "nomic-embed"}, {"id": "qwen"}]}')
    found = list(discover(load(infer.workspace, {"HOME": str(infer.home), "GROQ_API_KEY": "k"})))
    assert [why for _, why in found] == ["lmstudio is running", "GROQ_API_KEY is set"]
    assert found[0][0] == "lmstudio/qwen"


@pytest.mark.usefixtures("no_local_server")
def test_with_no_model_a_script_gets_the_choices_and_a_terminal_an_offer(infer):
    infer.without_model()
    assert "-m local" in infer("hi", status=1).stderr
    terminal = infer.on_terminal("hi")
    terminal.expect(r"download of \d\.\d GB\?.*: ")
    terminal.sendline("")
    terminal.expect("-u URL")
    assert terminal.wait() == 1


def test_status_says_what_works_and_how_to_mend_the_rest(infer, model):
    checks = {check["part"]: check for check in json.loads(infer("--format", "json", "status").stdout)}
    assert checks["model"]["detail"].startswith("scripted")
    assert checks["provider"] == {"part": "provider", "ok": True, "detail": f"{model.url} answers"}
    model.pages["/v1/models"] = Http('{"error": "bad"}', 401)
    assert "Check the key" in infer("status", status=1).stdout
    assert not model.requests
