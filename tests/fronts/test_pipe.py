import json
import os
import signal
import subprocess

import pytest

from support.command import wait_until, write
from support.model import LAST_WORD, Broken, Http, Reply, bash, call, delta, sse

PNG = b"\x89PNG\r\n\x1a\n" + bytes(16)


def test_only_the_answer_reaches_stdout(infer, model, workspace):
    model.play(Reply("Let me look.", [("bash", {"command": "pwd"})]), "You are in work.")
    done = infer("where", "am", "i")
    assert (done.stdout, done.stderr) == ("You are in work.\n", "")
    assert model.requests[0].messages[-1] == {"role": "user", "content": "where am i"}
    assert model.results[0].strip() == str(workspace)


def test_the_first_request_is_small_and_offers_bash_alone(infer, model):
    infer("say hi")
    assert model.requests[0].tool_names == ["bash"]
    assert len(model.requests[0].raw) <= 1100


def test_steps_share_one_connection_and_each_request_extends_the_last(infer, model):
    model.play(bash("echo 1"), bash("echo 2"))
    infer("go")
    first, second, third = model.requests
    assert first.port == second.port == third.port
    assert second.raw.startswith(first.raw[:-2])
    assert third.raw.startswith(second.raw[:-2])


def test_files_come_first_then_stdin_then_the_words(infer, model, workspace):
    write(workspace / "a.txt", b"\xef\xbb\xbf one\r\ntwo \r\n")
    infer("-f", "a.txt", "explain", stdin="\nlog\n")
    assert model.requests[0].messages[-1]["content"] == "one\ntwo\n\nlog\n\nexplain"


def test_flags_beat_variables_and_may_follow_the_prompt(infer, model):
    infer("hi", "--model=other/name", "-ksecret", "-u", model.url + "/", env={"INFER_URL": "http://127.0.0.1:1"})
    seen = model.requests[0]
    assert (seen.path, seen.body["model"]) == ("/v1/chat/completions", "other/name")
    assert seen.headers["Authorization"] == "Bearer secret"


def test_after_two_dashes_everything_is_prompt(infer, model):
    infer("--", "status", "-v")
    assert model.requests[0].messages[-1]["content"] == "status -v"


@pytest.mark.parametrize(
    "args",
    [
        (),
        ("--strem", "hi"),
        ("hi", "-m"),
        ("version", "of", "python"),
        ("find", "-name", "x"),
        ("-n", "many", "hi"),
        ("-n", "-1", "hi"),
        ("-u", "nowhere", "hi"),
    ],
)
def test_wrong_usage_exits_with_2(infer, model, args):
    done = infer(*args, status=2)
    assert (done.stdout, model.requests) == ("", [])
    assert 1 <= len(done.stderr.splitlines()) <= 2


def test_a_role_beats_the_flag_which_beats_the_files(infer, model, home, workspace):
    write(home / ".config/infer/system.md", "general\n")
    write(home / ".config/infer/roles/coder.md", "only code\n")
    write(workspace / ".infer.md", "of the project\n")
    for args in ((), ("-s", "costs ${HOME}"), ("-s", "flag", "-r", "coder")):
        infer(*args, "hi")
    systems = [seen.messages[0]["content"] for seen in model.requests]
    assert systems == ["general\n\nof the project", "costs ${HOME}", "only code"]
    assert "Roles: coder" in infer("-r", "poet", "hi", status=1).stderr


def test_a_project_prompt_cannot_link_to_a_private_file(infer, model, home, workspace):
    (workspace / ".infer.md").symlink_to(write(home / ".ssh/id_rsa", "PRIVATE"))
    infer("hi")
    assert b"PRIVATE" not in model.requests[0].raw


def test_images_follow_the_text_and_need_no_prompt(infer, model, workspace):
    write(workspace / "a.jpg", PNG)
    infer("-i", "a.jpg", "-i", "a.jpg", "compare")
    infer("-i", "a.jpg")
    both, alone = (seen.messages[-1]["content"] for seen in model.requests)
    assert [part["type"] for part in both] == ["text", "image_url", "image_url"]
    assert alone[0]["image_url"]["url"].startswith("data:image/png;base64,iVBOR")


def test_a_file_that_is_no_image_is_refused(infer, workspace):
    write(workspace / "x.png", "<html>")
    assert "not a PNG" in infer("-i", "x.png", status=1).stderr


@pytest.mark.parametrize(
    ("data", "cause"), [(PNG, "binary"), (b"y\n" * 5_000_000, "too large")], ids=["binary", "huge"]
)
def test_unfit_stdin_is_refused(infer, model, data, cause):
    assert cause in infer("hi", stdin=data, status=1).stderr
    assert not model.requests


def test_silent_stdin_gets_a_notice_and_a_slow_producer_still_works(infer, model):
    with infer.start("hi", stdin=subprocess.PIPE) as process:
        assert b"--no-stdin" in process.stderr.readline()
        process.communicate(b"late")
    assert model.requests[0].messages[-1]["content"] == "late\n\nhi"


def test_no_stdin_leaves_stdin_alone(infer, model):
    with infer.start("--no-stdin", "hi", stdin=subprocess.PIPE) as process:
        assert process.wait(20) == 0
    assert model.requests[0].messages[-1]["content"] == "hi"


@pytest.mark.parametrize("flags", [(), ("--stream",)])
def test_reasoning_stays_out_of_the_answer(infer, model, flags):
    model.play("<think>\nhmm < that\n</think>\n\nFour. <thinking>sure?</thinking>Use `<think>` tags.")
    assert infer(*flags, "2+2").stdout == "Four. Use `<think>` tags.\n"


def test_an_answer_in_the_reasoning_field_alone_is_printed(infer, model):
    model.play(Http(sse(delta(reasoning="Four."), delta("stop"))))
    assert infer("2+2").stdout == "Four.\n"


def test_silence_after_a_tool_gets_one_nudge(infer, model):
    model.play(bash("true"), "", "Here it is.")
    assert infer("go").stdout == "Here it is.\n"


@pytest.mark.parametrize(
    ("step", "told"),
    [
        (Reply(calls=[("bash", '{"command": "touch ran')]), "not valid JSON"),
        (Reply(calls=[("bash", '{"command": "touch ran"}')], finish="length"), "output limit"),
        (Reply(calls=[("bash", "[1]")]), "JSON object"),
        (call("bash", cmd="touch ran"), "must have: command"),
        (call("bash", command="touch ran", timeout="soon"), "timeout must be"),
        (call("python", code="1"), "Tools: bash"),
    ],
)
def test_a_broken_call_goes_back_to_the_model_as_valid_history(infer, model, workspace, step, told):
    model.play(step)
    assert infer("go").stdout == LAST_WORD + "\n"
    assert told in model.results[0]
    assert isinstance(json.loads(model.requests[1].messages[-2]["tool_calls"][0]["function"]["arguments"]), dict)
    assert not (workspace / "ran").exists()


def test_at_the_step_limit_the_model_answers_with_what_it_has(infer, model):
    model.play(bash("true"), bash("true"), "Half done.")
    done = infer("-n", "2", "go", status=1)
    assert done.stdout == "Half done.\n"
    assert "limit of 2 steps" in done.stderr
    assert model.requests[-1].tool_names == []


def test_verbose_shows_calls_and_tokens_on_stderr(infer, model):
    model.play(bash("echo seen"))
    done = infer("-v", "go")
    assert done.stdout == LAST_WORD + "\n"
    assert "$ echo seen\nseen\n" in done.stderr
    assert "100 in" in done.stderr


@pytest.mark.parametrize("flags", [(), ("--stream",)])
def test_control_codes_do_not_reach_the_terminal(infer, model, flags):
    model.play(bash(r"printf '\033]52;c;eA==\a'"), "a\x1b[2J\x9b\rb")
    done = infer("-v", *flags, "go")
    assert done.stdout == "a[2J\rb\n"
    assert "\x1b" not in done.stderr


def test_text_that_cannot_be_encoded_is_replaced(infer, model):
    model.play("ok \U0001f600 \udce9")
    with infer.start("-S", "s.jsonl", os.fsdecode(b"caf\xe9"), env={"PYTHONIOENCODING": "cp1252"}) as process:
        assert process.communicate() == (b"ok ? ?\n", b"")
    assert model.requests[0].messages[-1]["content"] == "caf?"


@pytest.mark.parametrize("flags", [(), ("--stream",)])
def test_a_closed_stdout_ends_quietly(infer, flags):
    reader, writer = os.pipe()
    os.close(reader)
    with infer.start(*flags, "hi", stdout=writer) as process:
        os.close(writer)
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_ctrl_c_closes_a_stalled_request(infer, model):
    model.play(Broken(Reply("never finished"), stall=True))
    with infer.start("hi") as process:
        wait_until(lambda: model.requests)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=10) == (b"", b"")
    assert process.returncode == 130
    assert model.hung_up.wait(10)


def test_help_is_a_command_only_alone_or_before_the_name_of_one(infer, model):
    assert infer("help").stdout == infer("--help").stdout
    assert infer("help", "agent").stdout == infer("agent", "--help").stdout
    assert infer("help", "config", "set").stdout == infer("config", "--help").stdout
    for words in ("help me", "help import this file", "-- help"):
        infer(*words.split())
    assert [seen.messages[-1]["content"] for seen in model.requests] == ["help me", "help import this file", "help"]


def test_help_lists_commands_and_flags(infer):
    assert "--no-sandbox" in infer("--help").stdout
    assert "Usage: infer repl" in infer("repl", "-h").stdout
    assert infer("-V").stdout == infer("version").stdout
