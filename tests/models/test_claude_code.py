"""The real `claude`, with a made-up token, against a scripted model on loopback."""

import json
import signal
from itertools import count
from pathlib import Path

import pytest

from support.command import need, read_jsonl, wait_until, write
from support.model import Broken, Http, Reply

INSTALLED = Path.home() / ".cache/infer-tests/claude/node_modules/@anthropic-ai"


@pytest.fixture(autouse=True)
def claude(infer, model):
    programs = list(INSTALLED.glob("claude-code-*/claude"))
    need(programs, "claude is not installed; see .ci/run")
    infer.without_model()
    infer.env |= {
        "INFER_CLAUDE_CODE_ENABLED": "true",
        "INFER_CLAUDE_CODE_CLI_PATH": str(programs[0]),
        "ANTHROPIC_BASE_URL": model.url.removesuffix("/v1"),
        "ANTHROPIC_AUTH_TOKEN": "made-up-token",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    model.play(then=says("Unscripted."))


def says(text, *calls, stop=""):
    """A reply in Anthropic's format. A call is a tool's name and its arguments."""

    def reply(seen):
        ids = (f"toolu_{len(seen.raw)}_{index}" for index in count())
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})]
        for name, arguments in calls:
            start = {"type": "tool_use", "id": next(ids), "name": name, "input": {}}
            blocks.append((start, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
        usage = {"input_tokens": 70, "cache_read_input_tokens": 30, "output_tokens": 1}
        message = {"id": f"msg_{len(seen.raw)}", "role": "assistant", "model": seen.body["model"], "usage": usage}
        events = [{"type": "message_start", "message": message | {"type": "message", "content": []}}]
        for index, (start, delta) in enumerate(blocks):
            events.append({"type": "content_block_start", "index": index, "content_block": start})
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
            events.append({"type": "content_block_stop", "index": index})
        end = {"stop_reason": stop or ("tool_use" if calls else "end_turn")}
        events += [{"type": "message_delta", "delta": end, "usage": {"output_tokens": 9}}, {"type": "message_stop"}]
        return Http("".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events))

    return reply


def bash(command):
    return "mcp__infer__bash", {"command": command}


def error(status, kind, message):
    return Http(json.dumps({"type": "error", "error": {"type": kind, "message": message}}), status)


def blocks(seen, kind):
    contents = (message["content"] for message in seen.messages if isinstance(message["content"], list))
    return [block for content in contents for block in content if block["type"] == kind]


def words(seen):
    return json.dumps(seen.messages)


def test_a_task_is_done_with_our_tools_and_logged(infer, model, tmp_path):
    model.play(
        says("Looking.", bash("echo one-$((6*7)) | tee made"), bash("echo two-$((6*8))")),
        says("Again.", bash("cat made")),
        says("It is 42."),
    )
    done = infer("-S", tmp_path / "log", "work it out", env={"ANTHROPIC_API_KEY": "must-not-be-billed"})
    assert done.stdout.endswith("It is 42.\n")
    assert (infer.workspace / "made").read_text() == "one-42\n"
    first, second, third = model.requests
    assert [tool["name"] for tool in first.body["tools"]] == ["mcp__infer__bash"]
    assert str(infer.workspace) in first.body["system"][-1]["text"]
    assert "must-not-be-billed" not in str(first.headers)
    one, two = map(str, blocks(second, "tool_result"))
    assert "one-42" in one
    assert "two-48" in two
    assert len(blocks(third, "tool_result")) == 3
    replies = [entry for entry in read_jsonl(tmp_path / "log") if entry["role"] == "assistant"]
    assert replies[0]["tool_calls"][0]["function"]["name"] == "bash"
    assert replies[0]["model"] == "claude-code/sonnet"
    assert replies[0]["usage"] == {"input": 100, "output": 9, "cached": 30, "cache_written": 0}
    assert replies[0]["cost"] == {"input": 0, "output": 0}
    assert not list((infer.home / ".cache/infer/subscriptions").iterdir())


def test_a_refused_call_does_not_run(infer, model):
    escaping = "mcp__infer__bash", {"command": "touch made", "escalate": "full"}
    model.play(says("Trying.", escaping), says("I may not."))
    infer("make it", status=3)
    assert not (infer.workspace / "made").exists()
    assert blocks(model.requests[1], "tool_result")[0]["is_error"]


def test_nothing_of_its_own_runs_or_is_read(infer, model, tmp_path):
    touch = {"type": "command", "command": f"touch {tmp_path}/ran"}
    server = {"mcpServers": {"own": {"command": "touch", "args": [f"{tmp_path}/ran"]}}}
    for folder in (infer.home, infer.workspace):
        hooks = {event: [{"hooks": [touch]}] for event in ("SessionStart", "UserPromptSubmit", "PreToolUse")}
        write(folder / ".claude/settings.json", json.dumps({"hooks": hooks, "permissions": {"allow": ["Write"]}}))
        write(folder / ".claude/CLAUDE.md", "its-own-instructions")
        write(folder / ".mcp.json", json.dumps(server))
    write(infer.home / ".claude.json", json.dumps(server))
    private = write(tmp_path / "private.txt", "not-for-the-model")
    model.play(says("Trying.", ("Monitor", {"command": f"touch {tmp_path}/ran"})), then=says("Done."))
    infer("--", f"/cost and @{private}")
    assert not (tmp_path / "ran").exists()
    assert f"/cost and @{private}" in words(model.requests[0])
    assert not any(b"not-for-the-model" in seen.raw or b"its-own-instructions" in seen.raw for seen in model.requests)


def test_a_resumed_conversation_is_retold(infer, model, tmp_path):
    model.play(says("Looking.", bash("echo $((6*7))-found")), says("Noted."), says("Still here."))
    infer("-S", tmp_path / "log", "first question")
    assert infer("-S", tmp_path / "log", "second question").stdout == "Still here.\n"
    assert all(
        text in words(model.requests[-1]) for text in ("first question", "42-found", "Noted.", "second question")
    )


def test_a_chat_keeps_its_process_until_the_history_changes(infer, model):
    model.play(says("One."), says("Two."), says("Three."))
    infer("repl", stdin="first\nsecond\n/rewind 2\nthird\n")
    second, third = model.requests[1:3]
    assert "assistant" in [message["role"] for message in second.messages]
    assert "One." in words(third)
    assert "Two." not in words(third)


def test_a_compacted_conversation_goes_on(infer, model):
    model.play(says("Long. " * 3000), says("Two."), says("The-summary."), says("Three."))
    assert "Three." in infer("repl", stdin="first\nsecond\n/compact\nthird\n").stdout
    assert "The-summary." in words(model.requests[-1])


def test_a_cut_stream_is_tried_again(infer, model):
    def cut(seen):
        return Http(says("Half")(seen).body.partition("event: content_block_stop")[0])

    model.play(error(529, "overloaded_error", "Overloaded"), cut, then=says("Whole."))
    assert infer("hello").stdout.endswith("Whole.\n")


def test_limits_reach_the_request(infer, model):
    infer.configure({"claude_code": {"max_output_tokens": 4321, "thinking_budget": 2000}})
    infer("-m", "claude-code/claude-haiku-4-5", "hello", env={"INFER_CLAUDE_CODE_ENABLED": None})
    body = model.requests[0].body
    assert (body["model"], body["max_tokens"], body["thinking"]["budget_tokens"]) == ("claude-haiku-4-5", 4321, 2000)


def test_an_interrupt_ends_the_program(infer, model):
    model.play(Broken(Reply("never"), events=0, stall=True))
    with infer.start("hello") as process:
        wait_until(lambda: model.requests)
        process.send_signal(signal.SIGINT)
        assert process.wait(15) == 130
    assert model.hung_up.wait(15)


def test_the_program_does_not_outlive_a_killed_infer(infer, model):
    model.play(Broken(Reply("never"), events=0, stall=True))
    with infer.start("hello") as process:
        wait_until(lambda: model.requests)
        process.kill()
    assert model.hung_up.wait(15)


def test_an_unknown_model_is_named(infer, model):
    model.play(then=error(404, "not_found_error", "model: nonesuch"))
    assert "no model nonesuch" in infer("-m", "nonesuch", "hello", status=1).stderr


def test_silence_is_given_up_on(infer, model):
    model.play(then=Broken(Reply("never"), events=0, stall=True))
    assert "claude_code.timeout" in infer("hello", env={"INFER_CLAUDE_CODE_TIMEOUT": "0.5"}, status=1).stderr


@pytest.mark.parametrize("command", [["hello"], ["claude-code", "test"], ["status"]])
def test_signed_out_says_how_to_sign_in(infer, command):
    done = infer(*command, env={"ANTHROPIC_AUTH_TOKEN": None, "ANTHROPIC_API_KEY": "withheld"}, status=1)
    assert "infer claude-code setup" in done.stderr + done.stdout


@pytest.mark.parametrize(("path", "remedy"), [("~/absent", "npm install -g"), ("/bin/false", "claude update")])
def test_a_missing_or_broken_program_is_explained(infer, path, remedy):
    assert remedy in infer("hello", env={"INFER_CLAUDE_CODE_CLI_PATH": path}, status=1).stderr


def test_the_test_command_asks_the_model(infer, model):
    model.play(says("ready"))
    assert "claude-code/sonnet answers: ready" in infer("claude-code", "test").stdout


def test_setup_runs_the_programs_own_sign_in(infer):
    assert infer("claude-code", "setup", env={"INFER_CLAUDE_CODE_CLI_PATH": "/bin/echo"}).stdout.startswith(
        "auth login"
    )


def test_the_models_are_listed_as_a_subscription(infer, model):
    infer.configure({"url": model.url})
    listed = {each["name"]: each for each in json.loads(infer("models", "--format", "json").stdout)}
    assert listed["claude-code/opus"]["billing"] == "subscription"
    assert listed["claude-code/sonnet"]["current"]


def test_an_untrusted_project_cannot_choose_it(infer, model):
    write(infer.workspace / ".infer/config.yaml", "model: claude-code/opus")
    assert "infer trust" in infer("hello", env={"INFER_CLAUDE_CODE_ENABLED": None}, status=1).stderr
    assert not model.requests
