"""Whatever goes wrong, nothing is lost, nothing hangs, and no fault is shown."""

import random
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from infer.models.wire.draft import Draft
from support.command import read_jsonl, write
from support.disk import small_disk
from support.model import LAST_WORD, bash, call
from support.streams import STREAMS, WORDS

KILL_AT_ENTRY = """
import os

def write(descriptor, data, entries=[], write=os.write):
    entries += [data] * data.startswith(b'{{"role"')
    if len(entries) == {entry}:
        write(descriptor, data[: int(len(data) * {share})])
        os.kill(os.getpid(), 9)
    return write(descriptor, data)

os.write = write
"""
LINES = "first\n" + "line\n" * 4000


def calmly(infer, *args, status=None, **options):
    done = infer(*args, status=status, timeout=30, **options)
    assert "fault in infer" not in done.stdout + done.stderr, done.stderr
    return done


def at_once(job, cases):
    with ThreadPoolExecutor(len(cases)) as pool:
        return list(pool.map(job, cases))


def preloading(tmp_path, code):
    """The environment in which infer runs this first."""
    return {"PYTHONPATH": str(write(tmp_path / "site/sitecustomize.py", code).parent)}


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize(("entry", "share"), [(1, 0.5), *((entry, entry % 2 or 0.5) for entry in range(2, 7))])
def test_after_a_kill_at_any_entry_the_turn_goes_on_and_can_be_undone(infer, model, tmp_path, entry, share):
    write(infer.workspace / "old", "mine")
    model.play(bash("echo theirs > old; echo one"), call("write", path="new", content="two"))
    env = preloading(tmp_path, KILL_AT_ENTRY.format(entry=entry, share=share))
    infer("agent", "--session-id", "it", "work", env=env, status=-signal.SIGKILL)
    saved = (log := infer.home / ".infer/conversations/it.jsonl").read_bytes()
    assert saved.count(b"\n") == entry - (share < 1)
    model.play()
    calmly(infer, "agent", "--session-id", "it", "go on", status=0)
    assert log.read_bytes().startswith(saved)
    assert [result[:3] for result in model.results] == ["one", "Cre"][: (entry - 1) // 2]
    calmly(infer, "undo")
    assert contents(infer.workspace) == {"old": "mine"}


@pytest.fixture
def disk(infer, tmp_path_factory):
    with small_disk(infer, tmp_path_factory.mktemp("door") / "infer") as disk:
        yield disk


def assert_explained(done):
    said = done.stdout + done.stderr
    assert "fault in infer" not in said
    assert done.returncode == 0 or "space" in said, said


@pytest.mark.parametrize(("step", "room"), [(0, 0), (1, 8192), (2, 0)])
def test_a_disk_that_fills_in_a_turn_costs_no_file_and_no_saved_step(disk, model, step, room):
    write(disk.workspace / "big", LINES)
    steps = [call("read", path="big", limit=1), call("edit", path="big", old_string="first", new_string="edited")]
    steps += [bash("seq 100000; touch made")]
    reply = steps[step]
    steps[step] = lambda seen: disk.fill(room) or reply
    model.play(*steps)
    assert_explained(disk.run("agent", "work", status=None))
    assert (disk.workspace / "big").read_text() in (LINES, LINES.replace("first", "edited"))
    assert contents(disk.workspace).keys() <= {"big", "made"}
    results = model.results
    disk.free()
    model.play()
    disk.run("agent", "-c", "go on")
    assert model.results[: len(results)] == results
    disk.run("undo", status=None)
    assert (disk.workspace / "big").read_text() == LINES


@pytest.mark.parametrize("room", [0, 200_000])
def test_a_change_is_refused_until_there_is_room_for_its_checkpoint(disk, model, room):
    write(disk.workspace / "big", before := random.Random(0).randbytes(400_000))
    change = bash("echo short > big")
    model.play(lambda seen: disk.fill(room) or change, lambda seen: disk.free() or change)
    assert "Refused: the change could not be undone" in disk.run("--no-save", "work").stderr
    assert (disk.workspace / "big").read_text() == "short\n"
    disk.run("undo")
    assert (disk.workspace / "big").read_bytes() == before


@pytest.mark.parametrize("room", [0, 40_960])
def test_an_undo_that_fills_the_disk_can_be_run_again(disk, model, room):
    write(disk.workspace / "big", LINES)
    model.play(bash("echo short > big"))
    disk.run("work")
    disk.fill(room)
    assert_explained(done := disk.run("undo", status=None))
    assert contents(disk.workspace) == {"big": "short\n" if done.returncode else LINES}
    disk.free()
    disk.run("undo", status=None)
    assert contents(disk.workspace) == {"big": LINES}


def remember(fact):
    return "tools", "execute", "memory_store", f'{{"entity_id": "topic:tea", "facts": ["{fact}"]}}'


@pytest.mark.parametrize(
    ("change", "show"),
    [
        (lambda word: ("config", "set", f"models.{word}.model", word), ("config", "get", "models")),
        (remember, ("tools", "execute", "memory_recall", '{"entity_id": "topic:tea"}')),
        (lambda word: ("schedules", "add", "@daily", word, "--name", word), ("schedules",)),
    ],
    ids=["settings", "memory", "schedules"],
)
def test_a_change_on_a_full_disk_is_made_or_explained_and_keeps_what_was_there(disk, change, show):
    disk.infer.env["INFER_MEMORY_ENABLED"] = "true"
    disk.run(*change("green"))
    disk.fill()
    assert_explained(done := disk.run(*change("black"), status=None))
    disk.free()
    shown = disk.run(*show).stdout
    assert "green" in shown
    assert done.returncode or "black" in shown


@pytest.mark.parametrize("place", ["/proc/missing", "/sys", "/dev/null"])
def test_a_home_that_takes_no_files_is_explained(infer, model, place):
    assert "--no-save" in calmly(infer, "work", env={"HOME": place}, status=1).stderr
    model.play(bash("echo ran; touch made"))
    assert LAST_WORD in calmly(infer, "agent", "--no-save", "work", env={"HOME": place}, status=0).stdout
    assert (infer.workspace / "made").exists()


def test_twenty_processes_share_a_store_and_some_a_conversation(infer, home):
    at_once(lambda number: calmly(infer, "--session-id", f"c{number % 16}", f"p{number}", status=0), range(20))
    logs = [read_jsonl(path) for path in (home / ".infer/conversations").glob("*.jsonl")]
    assert sorted([entry["role"] for entry in log] for log in logs) == [
        *[["user", "assistant"]] * 12,
        *[["user", "assistant"] * 2] * 4,
    ]


def test_twenty_processes_change_settings_and_files_at_once(infer, model, workspace):
    def work(number):
        if number % 2:
            return calmly(infer, "config", "set", f"models.m{number}.model", "any", status=0)
        return calmly(infer, "tools", "execute", "write", f'{{"path": "{number}", "content": ""}}', status=0)

    at_once(work, range(20))
    assert (infer.home / ".infer/config.yaml").read_text().count("any") == 10
    assert len(infer("undo", "list").stdout.splitlines()[1:]) == len(contents(workspace)) == 10


def decoded(wire, *chunks):
    """The text and calls of a reply, or None if it is known to be cut."""
    with suppress(ValueError):
        wire.decode(chunks, draft := Draft(lambda event: None))
        if draft.finished:
            return draft.message()["content"], *(each.whole().arguments["n"] for each in draft.calls)
    return None


@pytest.mark.parametrize("stream", STREAMS.values(), ids=STREAMS)
def test_a_stream_cut_at_any_byte_is_whole_or_known_to_be_cut(stream):
    data = stream.as_bytes()
    assert {decoded(stream.wire, data[:end]) for end in range(len(data) + 1)} == {None, (WORDS, 1)}


@pytest.mark.parametrize("stream", STREAMS.values(), ids=STREAMS)
def test_a_stream_that_pauses_at_any_byte_is_whole(stream):
    data = stream.as_bytes()
    assert {decoded(stream.wire, data[:at], data[at:]) for at in range(1, len(data))} == {(WORDS, 1)}


@pytest.mark.parametrize(
    "module", ["infer.cli.arguments", "infer.host.settings.load", "infer.app.agent", "infer.app.rules"]
)
def test_ctrl_c_while_modules_load_is_quiet(infer, tmp_path, module):
    hook = f"lambda event, about: event == 'import' and about[0] == {module!r} and os.kill(os.getpid(), 2)"
    done = calmly(infer, "agent", "work", env=preloading(tmp_path, f"import os, sys\nsys.addaudithook({hook})"))
    assert (done.returncode, done.stderr) in [(130, ""), (-signal.SIGINT, "")]
