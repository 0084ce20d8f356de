"""Whatever goes wrong, nothing is lost, nothing hangs, and no fault is shown."""

import json
import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import test_wire_anthropic
import test_wire_gemini
import test_wire_responses
from hypothesis import given
from hypothesis import strategies as st

from infer.cli.arguments import parse
from infer.cli.flags import SHARED_FLAGS
from infer.core.errors import InferError
from infer.host.frontmatter import read_frontmatter
from infer.host.settings.load import load
from infer.host.settings.schema import SCHEMA
from infer.models.wire import anthropic, chat, gemini, ollama, responses
from infer.models.wire.draft import Draft
from support.command import read_jsonl, write
from support.model import LAST_WORD, Reply, bash, call, sse, stream_of
from support.wire import ASK, calling, result


def calmly(infer, *args, status=None, **options):
    done = infer(*args, status=status, timeout=30, **options)
    assert "fault in infer" not in done.stdout + done.stderr, done.stderr
    return done


def at_once(job, cases):
    with ThreadPoolExecutor(len(cases)) as pool:
        return list(pool.map(job, cases))


def test_a_turn_goes_on_from_every_entry_and_from_half_of_each(infer, model, workspace):
    model.play(bash("echo one"), call("write", path="a", content="two"))
    infer("agent", "-S", "whole.jsonl", "work")
    lines = (workspace / "whole.jsonl").read_bytes().splitlines(keepends=True)
    for count, line in enumerate(lines):
        saved = b"".join(lines[:count]) + line[: len(line) // 2]
        log = write(workspace / f"{count}.jsonl", saved)
        assert LAST_WORD in calmly(infer, "agent", "-S", log, "go on", status=0).stdout
        assert log.read_bytes().startswith(saved)
        messages = model.requests[-1].messages
        assert sum(len(each.get("tool_calls", ())) for each in messages) == len(model.results)


@pytest.mark.parametrize("steps", [0, 1, 2])
def test_the_steps_before_a_kill_are_kept(infer, model, steps):
    def kill(seen):
        process.kill()
        return "Too late."

    model.play(*(bash(f"echo step{number}") for number in range(steps)), kill)
    with infer.start("work") as process:
        assert process.wait(30) == -signal.SIGKILL
    calmly(infer, "-c", "go on", status=0)
    assert model.results == [f"step{number}" for number in range(steps)]


@pytest.mark.parametrize("room", [0, 700, 4000, 40_000])
def test_a_full_disk_is_explained_and_leaves_files_whole(infer, model, workspace, room):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    infer.configure("agent: {max_turns: 9}")
    file = write(workspace / "big", before := "first\n" + "line\n" * 20_000)
    model.play(call("read", path="big", limit=1), call("edit", path="big", old_string="first", new_string="x"))
    model.steps += [bash("seq 100000; touch made"), call("grep", pattern="first")]
    done = calmly(infer, "agent", "work", preexec_fn=fill, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert done.returncode == 0 or "File too large" in done.stderr
    assert file.read_text() == before
    model.play()
    calmly(infer, "agent", "again", status=0)


@pytest.mark.parametrize("place", ["/proc/missing", "/sys", "/dev/null"])
def test_a_home_that_takes_no_files_is_explained(infer, model, place):
    assert "--no-save" in calmly(infer, "work", env={"HOME": place}, status=1).stderr
    model.play(bash("echo ran; touch made"))
    assert LAST_WORD in calmly(infer, "agent", "--no-save", "work", env={"HOME": place}, status=0).stdout


def test_twenty_processes_share_a_store_and_some_a_conversation(infer, home):
    at_once(lambda number: calmly(infer, "--session-id", f"c{number % 16}", f"p{number}", status=0), range(20))
    logs = [read_jsonl(path) for path in (home / ".infer/conversations").glob("*.jsonl")]
    assert sorted([entry["role"] for entry in log] for log in logs) == [
        *[["user", "assistant"]] * 12,
        *[["user", "assistant"] * 2] * 4,
    ]


@given(st.lists(st.sampled_from(["-", "--", "-m", "-cv", "--model=", "--=", "-S", "--allow", "é", "", "-9", "-vm"])))
def test_any_arguments_are_parsed_or_explained(argv):
    with suppress(InferError):
        assert len(parse(argv, SHARED_FLAGS).words) <= len(argv)


def test_any_front_matter_is_read_or_explained(tmp_path):
    values = [
        "2020-13-45",
        "2020-01-01",
        "!!binary x",
        "!!int x",
        "&a [*a]",
        "*a",
        "{[1]: 2}",
        ".nan",
        "\0",
        "0x_",
        "=",
    ]
    for value in [*values, "[" * 50, "9" * 5000, "!!set {a}", '"\\ud800"', "!!timestamp x", "!!bool x", "{<<: 1}"]:
        with suppress(InferError):
            assert json.dumps(read_frontmatter(write(tmp_path / "a.md", f"---\nname: {value}\n---\nBody")))


def test_any_value_of_a_setting_is_taken_or_explained(home, workspace):
    for value in ["", "-1", "1e999", "nan", "[", "[[]]", '{"a": null}', "\0", "${", "9" * 5000]:
        for name in (name for name in SCHEMA if "*" not in name):
            with suppress(InferError):
                load(workspace, {"HOME": str(home)}, {name: value})[name]
    assert not list(workspace.iterdir())


@pytest.mark.parametrize("value", [7, [{}], {"input": "x"}])
def test_a_log_with_wrong_types_in_its_figures_goes_on(infer, model, workspace, value):
    odd = [{"usage": value}, {"usage": {"input": 1}, "cost": value, "model": value}]
    entries = [ASK, calling("a") | odd[0], result("a"), {"role": "assistant", "content": "Lunch."} | odd[1]]
    log = write(workspace / "log.jsonl", "".join(json.dumps(entry) + "\n" for entry in entries))
    calmly(infer, "repl", "-S", log, stdin="/cost\ngo on\n", status=0)
    assert model.results == ["Lunch"]


WORDS = "Grüße"
STREAMS = {
    anthropic: sse(*test_wire_anthropic.events(test_wire_anthropic.text(WORDS), test_wire_anthropic.use("a", n=1))),
    chat: sse(*stream_of(Reply(WORDS, [("ls", {"n": 1})]), 1)),
    gemini: sse(test_wire_gemini.response({"text": WORDS}, {"functionCall": {"name": "ls", "args": {"n": 1}}})),
    ollama: json.dumps({"message": {"content": WORDS}}) + '\n{"message": {}, "done": true}\n',
    responses: sse(*test_wire_responses.events(test_wire_responses.text(WORDS), test_wire_responses.use("a", n=1))),
}


@pytest.mark.parametrize("wire", STREAMS, ids=lambda wire: wire.__name__)
def test_a_stream_cut_at_any_byte_is_whole_or_known_to_be_cut(wire):
    data, replies = STREAMS[wire].encode(), set()
    for end in range(len(data) + 1):
        with suppress(ValueError):
            wire.decode([data[:end]], draft := Draft(lambda event: None))
            if draft.finished:
                replies.add((draft.message()["content"], *(each.whole().raw_arguments for each in draft.calls)))
    assert [reply[0] for reply in replies] == [WORDS]


@pytest.mark.parametrize(
    "module", ["infer.cli.arguments", "infer.host.settings.load", "infer.app.agent", "infer.app.rules"]
)
def test_ctrl_c_while_modules_load_is_quiet(infer, tmp_path, module):
    hook = f"lambda event, about: event == 'import' and about[0] == {module!r} and os.kill(os.getpid(), 2)"
    write(tmp_path / "site/sitecustomize.py", f"import os, sys\nsys.addaudithook({hook})")
    done = calmly(infer, "agent", "work", env={"PYTHONPATH": str(tmp_path / "site")})
    assert (done.returncode, done.stderr) in [(130, ""), (-signal.SIGINT, "")]
