"""`infer agent`, as a script or a person sees it."""

import json
import signal
import socket
import subprocess
import sys

import pexpect
import pytest

from support.command import EXECUTABLE, need, wait_until, write
from support.model import Broken, Http, Reply, bash

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def lines_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def send(process, **fields):
    process.stdin.write(json.dumps(fields).encode() + b"\n")
    process.stdin.flush()


def next_request(process):
    return next(line for line in map(json.loads, process.stdout) if line.get("type") == "approval_request")


def test_the_stream_has_every_message_and_ends_with_the_totals(infer, model):
    usage = {"prompt_tokens": 200, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 64}}
    model.play(bash("echo hi"), Reply("Said \x1b[2J\x9b hi.", usage=usage))
    done = infer("agent", "say hi")
    *lines, stats = lines_of(done)
    task, step, result, answer = [line for line in lines if "role" in line]
    assert (task["content"], result["content"], answer["role"]) == ("say hi", "hi", "assistant")
    assert result["tool_call_id"] == step["tool_calls"][0]["id"]
    assert step["token_usage"]["total_tokens"] == 110
    assert all(line["timestamp"] for line in lines)
    assert done.stdout.replace("\n", "").isprintable()
    counts = {"prompt_tokens": 300, "completion_tokens": 15, "total_tokens": 315, "cached_tokens": 64, "requests": 2}
    assert stats.items() >= (counts | {"type": "session_stats", "model": "scripted"}).items()
    assert stats["cost"] == {"input": None, "output": None, "total": None, "currency": "USD"}
    assert len(model.requests) == 2
    assert len(model.requests[0].raw) <= 5400


def test_a_resumed_run_counts_only_itself(infer, model):
    first = lines_of(infer("agent", "one"))[-1]
    assert lines_of(infer("agent", "--session-id", first["session_id"], "two"))[-1]["requests"] == 1
    assert [message["content"] for message in model.requests[-1].messages[1:]] == ["one", "All done.", "two"]


@pytest.mark.parametrize(
    ("arguments", "step", "status", "reason"),
    [
        (["go"], Http('{"error": {"message": "bad key"}}', 401), 1, "bad key"),
        (["-n", 1, "go"], bash("true"), 1, "limit of 1"),
        (["-f", "absent.txt", "go"], "", 1, "absent.txt"),
        (["--config", "absent.yaml", "go"], "", 2, "absent.yaml"),
        ([], "", 2, "no task"),
    ],
)
def test_a_failure_is_reported_before_the_totals(infer, model, tmp_path, arguments, step, status, reason):
    model.play(step)
    done = infer("agent", "--result-file", tmp_path / "result", *arguments, status=status)
    error, stats = lines_of(done)[-2:]
    assert (error["type"], stats["type"]) == ("agent_error", "session_stats")
    result = json.loads((tmp_path / "result").read_text())
    assert not result["success"]
    assert all(reason in text for text in (error["message"], result["error"], done.stderr))


def test_ctrl_c_still_gives_the_totals(infer, model):
    model.play(bash("true"), Broken(Reply("a long reply"), stall=True))
    with infer.start("agent", "go") as process:
        wait_until(lambda: len(model.requests) == 2)
        process.send_signal(signal.SIGINT)
        error, stats = map(json.loads, process.communicate(timeout=20)[0].splitlines()[-2:])
    assert (process.returncode, error["message"], stats["requests"]) == (130, "Interrupted.", 1)


def test_the_result_file_holds_the_answer(infer, tmp_path):
    infer("agent", "--session-id", "mine", "--result-file", tmp_path / "result", "go")
    expected = {"final_assistant": "All done.", "success": True, "session_id": "mine"}
    assert json.loads((tmp_path / "result").read_text()) == expected


def test_a_terminal_gets_steps_then_the_answer_then_the_cost(infer, model):
    model.play(Reply("Looking.", [("bash", {"command": "exit 4"})]))
    terminal = infer.on_terminal("agent", "go")
    for text in ("Looking.", "$ exit 4", "Exit status 4", "All done.", "2 requests, 200 in, 20 out, cost unknown"):
        terminal.expect_exact(text)
    terminal.expect(pexpect.EOF)
    assert "session_stats" not in terminal.before


def test_files_and_piped_input_come_before_the_task(infer, model, workspace):
    for name, content in {"a.txt": "\ufeffone\r\n", "b,c.txt": "two", "shot.dat": PNG}.items():
        write(workspace / name, content)
    infer("agent", "--files", "a.txt,shot.dat", "-f", "b,c.txt", "explain", stdin="a log")
    text, image = model.requests[0].messages[-1]["content"]
    assert text["text"].startswith('<file path="a.txt">\none\n</file>')
    assert text["text"].endswith('<file path="b,c.txt">\ntwo\n</file>\n\na log\n\nexplain')
    assert image["image_url"]["url"].startswith("data:image/png")


def test_a_silent_stdin_does_not_hold_up_a_task(infer):
    with infer.start("agent", "go", stdin=subprocess.PIPE) as process:
        assert process.wait(30) == 0
        assert b"without stdin" in process.stderr.read()


def in_bash(infer, line, stdin):
    """`$0` is infer."""
    pipes = {"stdin": stdin, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return subprocess.Popen(["bash", "-c", line, EXECUTABLE], env=infer.env, cwd=infer.workspace, **pipes)


@pytest.mark.parametrize("line", ['{} | "$0" agent fix', '"$0" agent fix < <({})'])
def test_a_producer_is_waited_for_however_long_it_is_silent(infer, model, line):
    need(sys.platform == "linux", "elsewhere a script's pipeline cannot be seen")
    with in_bash(infer, line.format("head -n 1"), subprocess.PIPE) as process:
        assert b"Waiting for input" in process.stderr.readline()
        process.communicate(b"2 failed\n", 30)
    assert model.requests[0].messages[-1]["content"].startswith("2 failed")


@pytest.mark.parametrize("kind", ["pipe", "socket"])
def test_stdin_that_is_held_further_up_is_not_waited_for(infer, kind):
    ours, theirs = socket.socketpair()
    with (
        ours,
        theirs,
        in_bash(infer, '"$0" agent go | cat', theirs if kind == "socket" else subprocess.PIPE) as process,
    ):
        assert process.wait(30) == 0
        assert b"without stdin" in process.stderr.read()


@pytest.mark.parametrize("approved", [True, False])
def test_a_supervisor_approves_and_steers_over_stdin(infer, model, workspace, approved):
    model.play(bash("touch made"))
    with infer.start("agent", "--require-approval", "go", stdin=subprocess.PIPE) as process:
        request = next_request(process)
        assert (request["tool_name"], json.loads(request["tool_args"])) == ("bash", {"command": "touch made"})
        process.stdin.write(b"not json\n")
        send(process, type="approval_response", tool_call_id="another", approved=True)
        send(process, type="approval_response", tool_call_id=request["tool_call_id"], approved="false")
        send(process, type="user_message", content="and be brief")
        send(process, type="approval_response", tool_call_id=request["tool_call_id"], approved=approved)
        assert process.wait(30) == 0
    assert (workspace / "made").exists() == approved
    assert model.requests[1].messages[-1] == {"role": "user", "content": "and be brief"}


@pytest.mark.parametrize("stdin", [subprocess.DEVNULL, subprocess.PIPE], ids=["closed", "silent"])
def test_an_unanswered_request_is_refused(infer, model, workspace, stdin):
    model.play(bash("touch made"))
    env = {"INFER_AGENT_APPROVAL_TIMEOUT": "0.1"} if stdin == subprocess.PIPE else {}
    with infer.start("agent", "--require-approval", "go", stdin=stdin, env=env) as process:
        assert process.wait(30) == 3
    assert not (workspace / "made").exists()


def test_a_result_file_in_a_missing_folder_is_refused_at_the_start(infer, model, workspace):
    assert "no folder nope" in infer("agent", "--result-file", "nope/result.json", "go", status=2).stderr
    assert (model.requests, (workspace / "nope").exists()) == ([], False)


def test_inference_gateways_own_keys_pass_in_silence_but_typos_do_not(infer):
    infer.configure({"gateway": {"oci": "image", "urll": "x"}, "logging": {"debug": True}})
    assert "unknown key gateway.urll (nearest: gateway.url)." in infer("agent", "go").stderr


def test_a_refusal_suggests_only_the_refused_parts(infer, model):
    model.play(bash("ls && python3 x.py && touch y"), bash("echo x > y"))
    done = infer("agent", "--mode", "standard", "go", status=None)
    assert "add 'python3 x.py' and 'touch *' to" in done.stderr
    assert "To allow it, pass --mode auto" in done.stderr
