"""What lasts and what goes when a chat changes settings, begins anew, forks, compacts or undoes."""

import json
import subprocess

from support.command import read_jsonl, wait_until, write
from support.model import Http, bash, call


def chat(infer, *lines, flags=(), status=0):
    return infer("repl", *flags, stdin="".join(f"{line}\n" for line in lines), status=status)


def test_a_new_conversation_does_not_reset_the_spending_limit(infer, model):
    infer.configure(
        {"pricing": {"custom_prices": {"scripted": {"input_price_per_mtoken": 1000, "output_price_per_mtoken": 1000}}}}
    )
    done = chat(infer, "a", "/new", "b", "/clear", "c", flags=["--max-cost", "0.1"], status=1)
    assert (len(model.requests), done.stderr.count("spending limit")) == (1, 2)


def test_settings_last_for_the_conversation_and_its_forks_but_model_and_mode_stay(infer, model):
    done = chat(infer, "/system Be a pirate.", "/model other", "/mode auto", "a", "/fork", "b", "/new", "c", "/mode")
    assert [b"pirate" in seen.raw for seen in model.requests] == [True, True, False]
    assert (model.requests[-1].body["model"], done.stdout.endswith("Mode: auto\n")) == ("other", True)


def test_plan_mode_survives_a_resume_and_other_settings(infer):
    infer.configure({"agent": {"mode": "auto"}})
    chat(infer, "/mode plan", "plan it")
    assert "Mode: plan" in chat(infer, "/config set agent.max_turns 9", "/mode", flags=["-c"]).stdout
    assert "Mode: auto" in chat(infer, "/mode", flags=["-c", "--mode", "auto"]).stdout


def test_a_fork_of_a_fork_rewinds_the_files_of_its_ancestors(infer, model, workspace):
    model.play(bash("touch a"), "ok", bash("touch b"))
    chat(infer, "/mode auto", "one", "/fork", "two", "/fork", "/rewind 1 files")
    assert not list(workspace.iterdir())


def test_a_rewind_restores_what_a_subagent_changed_after_its_turn(infer, model, workspace):
    def reply(seen):
        if len(seen.messages) > 2:
            return "ok"
        if "CHILD" not in str(seen.messages[1]["content"]):
            return call("agent", description="CHILD", background=True)
        assert process.stdout.readline() + process.stdout.readline() == b"ok\nMode: auto\n"
        return bash("touch late")

    model.play(then=reply)
    with infer.start("repl", "--mode", "auto", stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"go\n/mode\n")
        wait_until(lambda: len(model.requests) == 4)
        assert b"Removed late" in process.communicate(b"/rewind 1 files\n")[0]


def test_the_model_hears_of_an_undo(infer, model):
    model.play(call("write", path="new.txt", content="x"))
    chat(infer, "/mode auto", "one", "/undo", "two")
    assert "/undo, which changed these files: new.txt" in json.dumps(model.requests[-1].messages)


def test_a_failed_compaction_on_demand_changes_nothing(infer, model):
    model.play(*["word " * 300] * 10, Http('{"error": "nope"}', 400))
    done = chat(infer, *"abcdefghij", "/compact", "k", status=1)
    assert ("nope" in done.stderr, "Compacted" in done.stdout) == (True, False)
    assert len(model.requests[-1].messages) == 22


def test_a_summary_that_saves_nothing_is_dropped(infer, model):
    model.play(*["reply " * 100] * 3, "word " * 500)
    assert "nothing to compact" in chat(infer, *"abc", "/compact", "d").stdout
    assert b"transcript" in model.requests[-2].raw
    assert b"word word" not in model.requests[-1].raw


def test_no_summary_is_paid_for_where_none_could_save_room(infer, model):
    assert "nothing to compact" in chat(infer, *"abc", "/compact").stdout
    assert len(model.requests) == 3


def test_deleting_a_conversation_takes_its_prompts_from_the_checkpoints(infer, model, home):
    model.play(bash("touch a"))
    infer("agent", "--session-id", "s1", "my private words")
    infer("conversations", "delete", "s1")
    assert not [file for file in home.rglob("*") if file.is_file() and b"private words" in file.read_bytes()]
    assert infer("undo").stdout == "Removed a\n"


def test_an_edit_logs_a_masked_diff_that_the_model_does_not_get(infer, model, workspace):
    write(workspace / "a.txt", "key-for-the-tests\none\n")
    model.play(call("edit", path="a.txt", edits=[{"old_string": "one", "new_string": "two"}]))
    chat(infer, "go", flags=["--mode", "auto", "-S", "log.jsonl"])
    (diff,) = [entry["diff"] for entry in read_jsonl(workspace / "log.jsonl") if "diff" in entry]
    assert (diff.endswith("-one\n+two"), "key-for-the-tests" in diff) == (True, False)
    assert b"+two" not in model.requests[-1].raw
