import json
import stat
import subprocess

import pytest

from support.command import read_jsonl, wait_until, write
from support.model import Broken, Reply, bash


def said(seen):
    return [(message["role"], message["content"]) for message in seen.messages[1:]]


def test_a_session_file_carries_the_conversation_and_takes_appended_lines(infer, model, workspace):
    model.play(bash("echo hi"), "one", "two")
    infer("-S", "s.jsonl", "first")
    with (workspace / "s.jsonl").open("a") as file:
        file.write('{"role": "system", "content": "dropped"}\n{"role": "user", "content": "a\u2028b"}')
    infer("-S", "s.jsonl", "second")
    assert said(model.requests[-1])[3:] == [("assistant", "one"), ("user", "a\u2028b"), ("user", "second")]
    entries = read_jsonl(workspace / "s.jsonl")
    assert [entry["role"] for entry in entries[:4]] == ["user", "assistant", "tool", "assistant"]
    assert all(isinstance(entry["content"], str) for entry in entries)
    assert stat.S_IMODE((workspace / "s.jsonl").stat().st_mode) == 0o600


def test_continue_takes_the_latest_conversation_of_this_folder(infer, model, workspace):
    (workspace / "sub").mkdir()
    infer("old")
    infer("new")
    infer("elsewhere", cwd=workspace / "sub")
    infer("--no-save", "unsaved")
    infer("-c", "again")
    assert [text for role, text in said(model.requests[-1]) if role == "user"] == ["new", "again"]


def test_no_save_leaves_nothing_to_continue(infer, home):
    infer("--no-save", "hi")
    assert not list(home.rglob("*.jsonl"))
    assert "no conversation to continue" in infer("-c", "hi", status=1).stderr


@pytest.mark.parametrize("damage", [b'{"role": "assi\n', b"\0\0\0\0x\n", b"[1]\n", b'{"role": "user", "content": 3}\n'])
def test_a_damaged_line_is_skipped_with_a_warning(infer, model, workspace, damage):
    one, two = (json.dumps({"role": "user", "content": text}).encode() for text in ("one", "two"))
    write(workspace / "s.jsonl", b"\xef\xbb\xbf" + one + b"\r\n\r\n" + damage + two + b'\n{"role": "us')
    assert "Skipped 2 damaged lines" in infer("-S", "s.jsonl", "three").stderr
    infer("-S", "s.jsonl", "four")
    assert [text for role, text in said(model.requests[-1]) if role == "user"] == ["one", "two", "three", "four"]


@pytest.mark.parametrize("content", ["print(1)\n", '{"id": 1, "role": "admin"}\n'])
def test_a_file_that_is_no_conversation_is_left_alone(infer, workspace, content):
    path = write(workspace / "main.py", content)
    assert "not a conversation" in infer("-S", "main.py", "hi", status=1).stderr
    assert path.read_text() == content


def test_after_a_kill_in_mid_call_every_finished_step_is_there(infer, model, workspace):
    model.play(bash("echo finished"), bash("touch started; sleep 60"))
    with infer.start("go") as process:
        wait_until((workspace / "started").exists)
        process.kill()
    infer("-c", "go on")
    assert model.results[0].strip() == "finished"
    assert "may have partly run" in model.results[1]
    assert said(model.requests[-1])[-1] == ("user", "go on")


def test_results_that_an_edit_parted_from_their_calls_are_mended(infer, model, workspace):
    calls = [{"id": "a", "type": "function", "function": {"name": "bash", "arguments": "{}"}}]
    entries = [
        {"role": "tool", "tool_call_id": "gone", "content": "orphan"},
        {"role": "assistant", "content": None, "tool_calls": calls},
        {"role": "user", "content": [{"type": "text", "text": "in parts"}]},
    ]
    write(workspace / "s.jsonl", "\n".join(map(json.dumps, entries)))
    infer("-S", "s.jsonl", "hi")
    assert [role for role, _ in said(model.requests[0])] == ["assistant", "tool", "user", "user"]


def test_two_processes_take_turns_on_one_conversation(infer, model):
    model.play(Broken(Reply("never finished"), stall=True))
    with infer.start("-S", "s.jsonl", "first") as first:
        wait_until(lambda: model.requests)
        with infer.start("-S", "s.jsonl", "second") as second:
            assert b"Waiting for another infer" in second.stderr.readline()
            first.kill()
            assert second.wait(20) == 0
    assert said(model.requests[-1]) == [("user", "first"), ("user", "second")]


def test_a_conversation_that_cannot_be_saved_stops_before_the_request(infer, model, workspace):
    write(workspace / "file", "")
    assert "Not a directory" in infer("-S", "file/s.jsonl", "hi", status=1).stderr
    assert not model.requests


def test_a_running_chat_follows_edits_to_its_file(infer, model, workspace):
    path = workspace / "s.jsonl"

    def append_meanwhile(seen):
        with path.open("a") as file:
            file.write('{"role": "user", "content": "appended"}\n')
        return "one"

    model.play(append_meanwhile, "two", "three")
    with infer.start("-S", path, "repl", stdin=subprocess.PIPE, bufsize=0) as chat:
        for line, entries in ((b"first\n", 3), (b"second\n", 5)):
            chat.stdin.write(line)
            wait_until(lambda: path.exists() and path.read_text().count("\n") == entries)  # noqa: B023
        path.write_text('{"role": "user", "content": "rewritten"}\n')
        chat.communicate(b"third\n")
    assert ("user", "appended") in said(model.requests[1])
    assert said(model.requests[2]) == [("user", "rewritten"), ("user", "third")]


@pytest.mark.parametrize(
    "garbage", [{"replay": {"extra_content": 7}}, {"replay": {"field": [1]}}, {"skills": 7, "skill_servers": 7}]
)
def test_garbage_beside_a_reply_does_not_keep_the_conversation_from_going_on(infer, model, workspace, garbage):
    model.play(bash("echo one"))
    infer("-S", "s.jsonl", "first")
    entries = [entry | garbage if "tool_calls" in entry else entry for entry in read_jsonl(workspace / "s.jsonl")]
    write(workspace / "s.jsonl", "".join(json.dumps(entry) + "\n" for entry in entries))
    infer("-S", "s.jsonl", "second")
    assert model.results[0].startswith("one")
