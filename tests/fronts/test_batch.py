import json
import signal
import subprocess
import threading
from pathlib import Path

import pexpect
import pytest

from support.command import read_jsonl, wait_until, write
from support.model import Broken, Http, Reply, bash

PRICED = {"pricing": {"custom_prices": {"scripted": {"input_price_per_mtoken": 10_000, "output_price_per_mtoken": 0}}}}
REJECTED = Http('{"error": {"message": "not this one"}}', 400)


def asked(seen):
    return next(message["content"] for message in seen.messages if message["role"] == "user")


def echo(seen):
    return asked(seen).upper()


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def outputs(path):
    return [record.get("output") for record in read_jsonl(path)]


@pytest.fixture
def rows(workspace, model):
    model.play(then=echo)
    return lambda *lines, name="rows.txt": write(workspace / name, "".join(f"{line}\n" for line in lines)).name


def test_results_keep_the_order_of_the_input(infer, model, rows):
    last_is_asked = threading.Event()

    def first_is_slow(seen):
        if asked(seen).startswith("c"):
            last_is_asked.set()
        if asked(seen).startswith("a"):
            last_is_asked.wait(10)
        return echo(seen)

    model.play(then=first_is_slow)
    done = infer("batch", rows("a", "", "b", "c"), "say", "--jobs", 2)
    assert records(done.stdout) == [{"input": row, "output": f"{row.upper()}\n\nSAY"} for row in "abc"]
    assert [len(seen.messages) for seen in model.requests] == [2, 2, 2]
    assert done.stderr == ""


def test_fields_are_filled_once_and_other_braces_stay(infer, rows):
    file = rows('{"a": "{b}", "b": [1]}', '{"a": "x"}', "{broken")
    filled, lacking, broken = records(infer("batch", file, '{a} {b} {{a}} {"k": 1}', status=1).stdout)
    assert filled["output"] == '{B} [1] {A} {"K": 1}'
    assert lacking["error"] == "This row has no field b."
    assert broken["error"].startswith("Line 3 is not valid JSON")


def test_an_unknown_field_stops_it_before_any_request(infer, model, rows):
    assert "Did you mean {name}?" in infer("batch", rows("name,age", "a,1", name="r.csv"), "{nmae}", status=2).stderr
    assert not model.requests


def test_a_pipe_is_answered_as_it_comes(infer, rows):
    with infer.start("batch", "-", "{line}", stdin=subprocess.PIPE) as process:
        process.stdin.write(b"a\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline()) == {"input": "a", "output": "A"}


def test_a_shape_is_corrected_and_comes_as_json(infer, model, rows):
    model.play("three", '{"n": 3}')
    assert records(infer("batch", rows("a"), "count", "-j", '{"n":0}').stdout) == [{"input": "a", "output": {"n": 3}}]


def test_one_429_pauses_every_job(infer, model, rows):
    paused = threading.Event()
    model.play(Http("{}", 429, {"Retry-After": 1}), lambda seen: paused.wait(10) and "late", then="ok")
    with infer.start("batch", rows(*"abcd"), "say", "--jobs", 2) as process:
        assert b"429" in process.stderr.readline()
        paused.set()
        assert process.wait(20) == 0
    assert all(seen.at >= model.requests[0].at + 1 for seen in model.requests[2:])


@pytest.mark.parametrize(
    ("reply", "words", "most"),
    [
        (Http("{}", 401), "Check the key", 2),
        (Http("{}", 402), "quota", 2),
        (Http("{}", 404), "model's name", 2),
        (Http("{}", 429, {"Retry-After": 9999}), "wait", 2),
        (REJECTED, "failures in a row", 22),
    ],
)
def test_a_fault_that_all_rows_share_stops_it(infer, model, rows, reply, words, most):
    model.play(then=reply)
    assert words in infer("batch", rows(*range(100)), "say", "--jobs", 2, status=1).stderr
    assert len(model.requests) <= most


@pytest.mark.parametrize("limit", ["max_cost", "daily_cap"])
def test_the_rows_have_one_budget(infer, rows, limit):
    infer.configure(PRICED | {"budget": {limit: 3}})
    done = infer("batch", rows(*range(50)), "say", "--jobs", 2, status=1)
    assert "spending" in done.stderr
    assert len(records(done.stdout)) in (3, 4)


def test_commands_share_one_sandbox(infer, model, rows):
    command = bash("readlink /proc/self/ns/mnt || echo none")
    model.play(then=lambda seen: seen.messages[-1]["content"] if len(seen.messages) > 2 else command)
    answers = [record["output"] for record in records(infer("batch", rows(*range(12)), "say").stdout)]
    assert len(answers) == 12
    assert len(set(answers)) == 1
    assert answers[0].startswith(("mnt:", "none"))


@pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="needs /proc")
def test_no_sandbox_starts_without_a_command(infer, model, rows):
    model.play(then=Broken(Reply("never"), stall=True))
    with infer.start("batch", rows("a"), "say") as process:
        wait_until(lambda: model.requests)
        children = [file.read_text() for file in Path(f"/proc/{process.pid}/task").glob("*/children")]
        process.kill()
    assert not any(children)
    assert model.requests[0].tool_names == ["bash"]


def test_rows_may_change_files_at_the_same_time(infer, model, workspace, rows):
    model.play(then=lambda seen: "ok" if len(seen.messages) > 2 else bash(f"echo x > {asked(seen)}.out"))
    assert "0.out" in infer("batch", rows(*range(12)), "{line}").stderr
    assert len(list(workspace.glob("*.out"))) == 12


def test_leaving_the_sandbox_is_refused(infer, model, rows):
    model.play(bash("true", escalate="full"))
    assert "Refused" in infer("batch", rows("a"), "say", status=3).stderr


def test_rows_are_saved_only_when_asked(infer, home, rows):
    infer("batch", rows("a", "b"), "say")
    assert not list(home.parent.rglob("*.jsonl"))
    infer("batch", "rows.txt", "say", "--save", "--jobs", 1)
    logs = [read_jsonl(path) for path in home.parent.rglob("*.jsonl")]
    assert [log[0]["outside"] for log in logs] == ["a row of the batch"] * 2


def test_a_terminal_shows_count_and_cost(infer, rows):
    infer.configure(PRICED)
    terminal = infer.on_terminal("batch", rows("a", "b"), "say")
    terminal.expect(pexpect.EOF)
    assert "░" in terminal.before
    assert "2 of 2 rows, cost $2.00" in terminal.before


def test_a_rerun_does_what_is_failed_torn_or_new(infer, model, workspace, rows):
    out, command = workspace / "out.jsonl", ("batch", "rows.txt", "{line}", "--out", "out.jsonl", "--jobs", 1)
    rows(*"abaxc")
    model.play(echo, REJECTED, then=echo)
    infer(*command, status=1)
    out.write_bytes(out.read_bytes()[:-9])
    rows(*"nabaac")
    model.play(then=echo)
    infer(*command)
    assert [asked(seen) for seen in model.requests] == list("nbac")
    assert outputs(out) == list("NABAACX")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_what_is_done_outlives_a_stop(infer, model, workspace, rows, stop):
    out, command = workspace / "out.jsonl", ("batch", rows(*"abc"), "{line}", "--out", "out.jsonl")
    model.play(then=lambda seen: Broken(Reply("never"), stall=True) if asked(seen) == "a" else echo(seen))
    with infer.start(*command) as process:
        wait_until(lambda: out.exists() and out.read_text().count("\n") == 2)
        assert "Another batch" in infer(*command, status=1).stderr
        process.send_signal(stop)
        assert process.wait(10) in (130, -9)
    model.play(then=echo)
    infer(*command)
    assert (outputs(out), len(model.requests)) == (list("ABC"), 1)


@pytest.mark.parametrize("content", ["notes", '{"input": "a"}', '{"input": "a", "output": "A", "task": "other"}\n'])
def test_a_file_that_is_not_its_own_is_left_alone(infer, model, workspace, rows, content):
    out = write(workspace / "out.jsonl", content)
    assert "Name another file" in infer("batch", rows("a"), "say", "--out", out, status=2).stderr
    assert (out.read_text(), model.requests) == (content, [])


def test_the_daemons_do_the_same_work(infer, home, rows, daemons):
    infer.configure(PRICED)
    daemons()
    assert infer("batch", rows(*"abc"), "say", "--queue").stdout == infer("batch", "rows.txt", "say").stdout
    assert not list(home.parent.rglob("*.jsonl"))
    limited = infer("batch", "rows.txt", "say", "--queue", "--jobs", 1, "--max-cost", 1, status=1)
    assert (len(records(limited.stdout)), "spending limit" in limited.stderr) == (1, True)
