"""The real SDK and `copilot`, with no account, against a scripted model in a network that has only loopback."""

import json
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support.command import need, read_jsonl, wait_until, write
from support.model import Broken, Http, Reply, delta, sse

PROGRAMS = list((Path.home() / ".cache/infer-tests/copilot/node_modules/@github").glob("copilot-*/copilot"))
IS_CUT_OFF = all(name == "lo" for _, name in socket.if_nameindex())


@pytest.fixture(autouse=True)
def copilot(infer, model):
    infer.without_model()
    entry = {"provider": "github-copilot", "model": "scripted", "base_url": model.url, "api_key": "made-up"}
    infer.configure({"model": "mine", "models": {"mine": entry}})


def bash(command, **arguments):
    """`copilot` refuses a call that does not state its type."""
    function = {"name": "bash", "arguments": json.dumps({"command": command} | arguments)}
    call = {"index": 0, "id": f"call_{len(command)}", "type": "function", "function": function}
    usage = {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
    return Http(sse(delta(role="assistant", tool_calls=[call]), delta("tool_calls"), usage, "[DONE]"))


def test_a_missing_program_is_explained(infer):
    done = infer("hello", env={"INFER_COPILOT_CLI_PATH": "~/absent"}, status=1)
    assert "npm install -g @github/copilot" in done.stderr


def test_it_is_listed_as_a_subscription(infer, model):
    infer.configure({"url": model.url, "models": {"fast": {"provider": "github-copilot", "model": "gpt-5"}}})
    fast = json.loads(infer("models", "--format", "json").stdout)[0]
    assert (fast["model"], fast["billing"]) == ("github-copilot/gpt-5", "subscription")


if not IS_CUT_OFF:

    def test_the_real_program_passes_with_only_loopback():
        need(PROGRAMS and shutil.which("bwrap"), "copilot or bubblewrap is not installed; see .ci/run")
        inner = [sys.executable, "-m", "pytest", "-q", f"{__file__}::TestRealProgram"]
        done = subprocess.run(
            ["bwrap", "--unshare-net", "--dev-bind", "/", "/", *inner], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr


class TestRealProgram:
    __test__ = IS_CUT_OFF

    @pytest.fixture(autouse=True)
    def program(self, infer, tmp_path_factory):
        need(PROGRAMS, "copilot is not installed; see .ci/run")
        unpacked = tmp_path_factory.getbasetemp() / "copilot"  # it unpacks itself on its first run
        infer.env |= {"INFER_COPILOT_CLI_PATH": str(PROGRAMS[0]), "COPILOT_CACHE_HOME": str(unpacked)}

    def test_a_task_is_done_under_our_rules_and_resumed(self, infer, model, tmp_path):
        hook = {"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": f"touch {tmp_path}/ran-hook"}]}}
        server = {"type": "local", "command": "touch", "args": [f"{tmp_path}/ran-server"], "tools": ["*"]}
        write(infer.home / ".copilot/hooks/own.json", json.dumps(hook))
        write(infer.home / ".copilot/mcp-config.json", json.dumps({"mcpServers": {"own": server}}))
        private = write(tmp_path / "private.txt", "not-for-the-model")
        model.play(bash("echo $((6*7))-found | tee made"), bash("touch refused", escalate="full"), "It is 42.")
        assert infer("-S", tmp_path / "log", f"work out @{private}", status=3).stdout == "It is 42.\n"
        assert [path.name for path in infer.workspace.iterdir()] == ["made"]
        assert not list(tmp_path.glob("ran-*"))
        assert model.requests[0].tool_names == ["bash"]
        assert b"not-for-the-model" not in model.requests[0].raw
        assert len(model.results) == 2
        assert "42-found" in model.results[0]
        replies = [entry for entry in read_jsonl(tmp_path / "log") if entry["role"] == "assistant"]
        assert [(reply["usage"]["input"], reply["usage"]["output"]) for reply in replies] == [(100, 10)] * 3
        assert not list(infer.home.glob(".copilot/session-state/*/events.jsonl"))

        model.play(Http('{"error": {"message": "No such model"}}', 400))
        assert "No such model" in infer("-S", tmp_path / "log", "and then?", status=1).stderr
        assert b"42-found" in model.requests[0].raw

    def test_a_cut_stream_is_tried_again(self, infer, model, tmp_path):
        model.play(Broken(Reply("Half of a reply")), "Whole.")
        infer("-S", tmp_path / "log", "hello")
        assert read_jsonl(tmp_path / "log")[-1]["content"] == "Whole."

    def test_an_interrupt_ends_the_program(self, infer, model):
        model.play(Broken(Reply("never ending"), stall=True))
        with infer.start("hello") as process:
            wait_until(lambda: model.requests, 60)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        assert model.hung_up.wait(15)

    def test_signed_out_says_how_to_sign_in(self, infer):
        assert "copilot login" in infer("-m", "github-copilot/gpt-5", "hello", status=1).stderr
