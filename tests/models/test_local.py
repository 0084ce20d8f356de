"""Fetching and serving, with a model too small to be of use."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError

import pytest

from infer.core.cancel import Cancel
from infer.core.errors import Cancelled, InferError
from infer.models.local.server import describe, serve, stop
from infer.models.local.source import choose_gguf, locate
from infer.models.local.state import running
from support.command import need, wait_until, write
from support.local import NETWORK, TINY, Hub, post, served, settings_for, tokenizes_like

pytestmark = [pytest.mark.xdist_group("local"), pytest.mark.timeout(600)]
GREEDY = {"temperature": 0, "max_tokens": 12}


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The GGUF file, downloaded and converted afresh."""
    settings = settings_for(tmp_path_factory.mktemp("home"), **NETWORK)
    try:
        served(settings, TINY)
    except InferError as error:
        need("Cannot download" not in str(error), str(error))
        raise
    stop(settings)
    weights = locate(settings, TINY).weights()
    yield weights
    weights.unlink()


@pytest.fixture
def hub():
    hub = Hub()
    yield hub
    hub.close()


@pytest.fixture
def settings(home, hub):
    settings = settings_for(home, HF_ENDPOINT=hub.url, OPENAI_API_KEY="the-users-own-key")
    yield settings
    stop(settings)


def pid_of(settings, source):
    return running(locate(settings, str(source)).state).pid


def test_a_converted_model_answers_and_its_safetensors_are_gone(settings, tiny):
    question = {"messages": [{"role": "user", "content": "What is the capital of France?"}]}
    server = served(settings, str(tiny))
    assert "Paris" in post(server, "/v1/chat/completions", question | GREEDY)["choices"][0]["message"]["content"]
    assert server.context_size == 8192
    assert not list(tiny.parent.parent.rglob("*.safetensors"))


def test_token_ids_are_those_of_the_models_own_tokenizer(settings, tiny):
    assert tokenizes_like(served(settings, str(tiny.parent)), TINY)


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/v1/responses", "/v1/messages"])
def test_the_server_refuses_a_wrong_key(settings, tiny, path):
    with pytest.raises(HTTPError, match="401"):
        post(served(settings, str(tiny)), path, {}, key="wrong")


def test_the_server_is_detached_and_holds_no_secret_in_view(settings, tiny, home):
    server, pid = served(settings, str(tiny)), pid_of(settings, tiny)
    need(Path("/proc/self").exists(), "no /proc")
    visible = Path(f"/proc/{pid}/cmdline").read_text() + Path(f"/proc/{pid}/environ").read_text()
    assert server.url.startswith("http://127.0.0.1:")
    assert server.api_key not in visible
    assert "the-users-own-key" not in visible
    assert os.getsid(pid) == pid
    assert not any("pipe" in os.readlink(f"/proc/{pid}/fd/{number}") for number in range(3))
    assert {file.stat().st_mode & 0o777 for file in (home / ".infer/local").iterdir()} == {0o600}


def test_a_warm_call_reuses_the_server_and_imports_nothing_heavy(settings, tiny, home):
    script = f"""
import sys
from pathlib import Path
from infer.host.settings.load import load
from infer.models.local.server import serve
print(serve(load(Path({str(home)!r}), {{"HOME": {str(home)!r}}}, {{}}), {str(tiny)!r}, None, None).url, *sys.modules)
"""
    server = served(settings, str(tiny))
    url, *modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert url == server.url
    assert not {"numpy", "gguf", "xllamacpp", "huggingface_hub", "tqdm", "infer.models.local.start"} & set(modules)


def test_a_killed_server_is_replaced(settings, tiny):
    first = served(settings, str(tiny))
    os.kill(pid_of(settings, tiny), signal.SIGKILL)
    wait_until(lambda: not describe(settings, str(tiny)).running)
    assert served(settings, str(tiny)).api_key != first.api_key
    assert stop(settings) == [first.model]
    assert stop(settings) == []


def test_the_server_exits_when_idle_but_finishes_its_request(settings, tiny):
    settings.override("local.idle_minutes", 0.01)
    server, pid = served(settings, str(tiny)), pid_of(settings, tiny)
    reply = post(server, "/v1/completions", {"prompt": "One", "max_tokens": 400, "ignore_eos": True})
    assert reply["usage"]["completion_tokens"] == 400
    wait_until(lambda: subprocess.run(["ps", "-p", str(pid)], capture_output=True).returncode)
    assert not describe(settings, str(tiny)).running


def test_concurrent_first_calls_share_one_download_and_one_server(settings, tiny, hub):
    hub.files = {"m-F16.gguf": b"", "m-Q8_0.gguf": tiny.read_bytes(), "mmproj-Q4_K_M.gguf": b""}
    assert describe(settings, "some/model") == ("model", False, False, None)
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: served(settings, "some/model"), range(3)))) == 1
    assert hub.downloads() == [("m-Q8_0.gguf", 0)]
    assert describe(settings, "some/model") == ("model", True, True, None)
    assert not any(word in r.headers["User-Agent"] for r in hub.requests for word in ("torch", "agent/"))


def test_a_cancelled_download_resumes_where_it_stopped(settings, tiny, hub):
    hub.files, hub.stall_at = {"m.gguf": tiny.read_bytes()}, 50_000_000
    cancel, lines = Cancel(), []
    with pytest.raises(Cancelled):
        serve(settings, "some/model", lambda line: " 0%" in line or cancel.set(), cancel)
    assert not describe(settings, "some/model").downloaded
    hub.stall_at = None
    served(settings, "some/model", lines.append)
    assert hub.downloads()[1][1] > 20_000_000
    assert lines[-2:] == ["Downloading model: 100% of 145 MB", "Starting model."]


def test_a_damaged_download_is_not_kept(settings, hub, home):
    hub.files, hub.claims = {"m.gguf": b"damaged"}, {"m.gguf": {"ETag": "0" * 64}}
    with pytest.raises(InferError, match="arrived damaged"):
        served(settings, "some/model")
    assert not list(home.rglob("*.gguf"))


def test_a_model_too_large_for_the_disk_is_not_downloaded(settings, hub):
    hub.files, hub.claims = {"m.gguf": b""}, {"m.gguf": {"Content-Length": 10**15}}
    with pytest.raises(InferError, match=r"needs 1000000\.0 GB of disk space"):
        served(settings, "some/model")
    assert hub.downloads() == []


@pytest.mark.parametrize(
    ("config", "reason"),
    [({"model_type": "bert"}, "its type is 'bert'"), ({"model_type": "llama", "rope_scaling": {"a": 1}}, "rope_sc")],
)
def test_a_model_that_cannot_be_converted_is_refused_before_its_weights_are_fetched(settings, hub, config, reason):
    hub.files = {"config.json": json.dumps(config).encode(), "model.safetensors": b"weights"}
    with pytest.raises(InferError, match=reason):
        served(settings, "some/model")
    assert hub.downloads() == [("config.json", 0)]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("no/such", r"HTTP 404\). Check the name"),
        ("some/model", "no GGUF or safetensors"),
        ("some/model:Q2_K", "No GGUF file matches 'Q2_K'"),
        ("two words/model", "neither a path nor"),
        ("./empty", "no GGUF or safetensors"),
        ("junk.gguf", "junk did not start: .*invalid magic"),
        ("missing.gguf", "There is no model at"),
    ],
)
def test_a_bad_source_gets_its_reason(settings, home, source, reason):
    write(home / "junk.gguf", "junk")
    (home / "empty").mkdir()
    with pytest.raises(InferError, match=reason):
        served(settings, source)


def test_a_folder_in_the_project_cannot_stand_in_for_the_default_model(settings, home):
    write(home / "HuggingFaceTB/SmolLM3-3B/model.gguf", "planted")
    assert describe(settings, "") == ("SmolLM3-3B", False, False, 6_170_000_000)


@pytest.mark.parametrize(
    ("variant", "chosen"),
    [
        ("", ["m-Q4_K_M.gguf"]),
        ("q8_0", ["Q8_0/m-Q8_0-00001-of-00002.gguf", "Q8_0/m-Q8_0-00002-of-00002.gguf"]),
        ("F16", ["m-F16.gguf"]),
        ("m-BF16.gguf", ["m-BF16.gguf"]),
    ],
)
def test_a_quantisation_or_a_file_name_picks_the_files(variant, chosen):
    shards = [f"Q8_0/m-Q8_0-0000{number}-of-00002.gguf" for number in (2, 1)]
    assert choose_gguf(["README.md", "m-BF16.gguf", "m-F16.gguf", "m-Q4_K_M.gguf", *shards], variant) == chosen


def test_a_terminal_gets_a_bar_and_ctrl_c_leaves_a_download_to_resume(infer, settings, tiny, hub):
    hub.files, hub.stall_at = {"m.gguf": tiny.read_bytes()}, 50_000_000
    infer.without_model()
    terminal = infer.on_terminal("-m", "local:some/model", "hello", env={"HF_ENDPOINT": hub.url})
    terminal.expect(r"Downloading model: +\d+%\|")
    wait_until(lambda: any(file.stat().st_size for file in infer.home.rglob("m.gguf")))
    terminal.sendintr()
    assert "Traceback" not in terminal.read()
    assert terminal.wait() == 130
    hub.stall_at = None
    served(settings, "some/model")
    assert hub.downloads()[-1][1] > 0
