"""Against a real Ollama, serving a tiny model with the smallest default context."""

import os
import shutil
import socket
import subprocess

import pytest

from infer.models.local.server import stop
from infer.models.local.source import locate
from support.command import need, read_jsonl, wait_until, write
from support.local import MODELS, NETWORK, TINY, served, settings_for

pytestmark = [pytest.mark.xdist_group("local"), pytest.mark.timeout(600)]
TEMPLATE = (
    "{{ if .Tools }}{{ .Tools }}{{ end }}{{ range .Messages }}{{ .Role }}: {{ .Content }}{{ .ToolCalls }}\n{{ end }}"
)
LONG = " ".join(f"line {number} of the log" for number in range(700))


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    program = shutil.which("ollama")
    need(program, "ollama is not installed")
    home = tmp_path_factory.mktemp("ollama")
    settings = settings_for(home, INFER_LOCAL_DIRECTORY=str(MODELS), **NETWORK)
    served(settings, TINY)
    stop(settings)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{probe.getsockname()[1]}"
    env = {
        "HOME": str(home),
        "PATH": os.defpath,
        "OLLAMA_HOST": host,
        "OLLAMA_CONTEXT_LENGTH": "2048",
        "OLLAMA_NO_CLOUD": "1",
    }
    quiet = {"env": env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    recipe = write(home / "Modelfile", f'FROM {locate(settings, TINY).weights()}\nTEMPLATE """{TEMPLATE}"""\n')
    with subprocess.Popen([program, "serve"], **quiet) as server:
        try:
            wait_until(lambda: subprocess.run([program, "create", "tiny", "-f", recipe], **quiet).returncode == 0)
            yield host
        finally:
            server.terminate()


@pytest.fixture
def infer(infer, ollama):
    infer.without_model()
    infer.env |= {"OLLAMA_HOST": ollama, "INFER_AGENT_MAX_TOKENS": "3", "INFER_SESSION": "s.jsonl"}
    return infer


def test_a_running_ollama_is_found_and_named(infer):
    assert "Using ollama/tiny:latest" in infer("hi").stderr
    assert "ollama pull other" in infer("-m", "other", "status", status=1).stdout


def test_a_long_prompt_is_read_whole(infer, workspace):
    assert "cut the prompt" not in infer("-m", "tiny", "summarise", stdin=LONG[:9000], timeout=500).stderr
    assert read_jsonl(workspace / "s.jsonl")[-1]["usage"]["input"] > 2900


def test_a_prompt_that_v1_has_cut_is_reported(infer, ollama):
    infer.configure({"models": {"v1": {"provider": "ollama", "model": "tiny", "base_url": f"http://{ollama}/v1"}}})
    assert "probably cut the prompt" in infer("summarise", stdin=LONG, timeout=500).stderr
