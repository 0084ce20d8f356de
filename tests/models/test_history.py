import base64
import json
import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.host.conversations.store import id_for
from infer.host.conversations.summary import LATEST
from support.command import read_jsonl, write
from support.model import bash


@pytest.fixture
def store(home):
    return home / ".infer/conversations"


@pytest.fixture
def say(infer):
    return lambda name, *prompts: [infer("--session-id", name, prompt) for prompt in prompts]


def listed(infer, *words, field="id", **options):
    rows = json.loads(infer("conversations", *(words or ["list"]), "--format", "json", **options).stdout)
    return [row[field] for row in rows]


def asked(model):
    return [message["content"] for message in model.requests[-1].messages if message["role"] == "user"]


def test_the_list_has_the_latest_first_in_pages_and_by_folder(infer, say, tmp_path, model):
    assert infer("conversations").stdout == "No conversations.\n"
    say("a", "one two three four five six seven eight nine ten eleven")
    infer("--session-id", "b", "elsewhere", cwd=write(tmp_path / "other/file", "").parent)
    say("c", "third", "again")
    assert listed(infer) == ["c", "b", "a"]
    assert listed(infer, "list", field="prompts") == [2, 1, 1]
    assert listed(infer, "list", "--offset", "1", "-l", "1") == ["b"]
    assert listed(infer, "list", "--here") == ["c", "a"]
    assert infer("conversations", "list").stdout.endswith("nine ten\n")
    assert "whole number" in infer("conversations", "list", "-l", "x", status=2).stderr
    assert b"workspace" not in model.requests[-1].raw.partition(b'"user"')[2].partition(b'"tools"')[0]


def test_files_copied_in_or_removed_by_hand_are_noticed_and_others_ignored(infer, say, store):
    say("a", "hello")
    shutil.copy(store / "a.jsonl", store / "my copy.jsonl")
    write(store / "subagents/a/child.jsonl", (store / "a.jsonl").read_text())
    write(store / "junk.jsonl", b"\xff hello")
    (store / "a.jsonl").unlink()
    assert listed(infer) == listed(infer, "search", "hello") == ["my copy"]


@pytest.mark.parametrize("damage", [b"", b"\xff\0b.jsonl\0a.js", b'{"id": "a"}'])
def test_a_damaged_index_is_rebuilt(infer, say, store, damage):
    for name in "aba":
        say(name, "hello")
    write(store / "index", damage)
    assert listed(infer) == listed(infer) == ["a", "b"]


def test_search_matches_what_was_said_in_any_case_and_script(infer, say, store, model):
    model.play(bash("echo printed"), 'The "Zeppelin" (C:\\x) flew.')
    say("a", "Žluťoučký ПРИВЕТ 数据库")
    write(store / "b.jsonl", "\ufeff" + json.dumps({"content": "Café zeppelin", "role": "user"}) + "\r\n")
    for words in (["žLUŤOUČKÝ"], ["привет", "flew"], ["数据"], ['"zeppelin"'], ["(c:\\x)"]):
        assert listed(infer, "search", *words) == ["a"]
    assert listed(infer, "search", "CAFÉ", "zeppelin") == ["b"]
    for word in ("role", "assistant", "printed", ".*"):
        assert listed(infer, "search", word) == []


def test_a_conversation_is_named_by_id_prefix_or_title(infer, say):
    say("abc", "first")
    say("abd", "second")
    assert "abc, abd" in infer("conversations", "show", "ab", status=2).stderr
    infer("conversations", "rename", "abc", "My", "title")
    assert listed(infer) == ["abd", "abc"]
    assert "first" in infer("conversations", "show", "My title").stdout
    assert "no conversation" in infer("conversations", "delete", "../x", status=1).stderr


@pytest.mark.parametrize("name", ["../../out", "/a/b", "..", "latest", "é" * 300, "a\nb"])
def test_any_session_id_stays_in_the_store_and_continues(say, store, model, name):
    say(name, "one", "two")
    assert asked(model) == ["one", "two"]
    assert len(list(store.glob("*.jsonl"))) == 1


@given(st.text(min_size=1))
def test_an_id_is_a_plain_file_name_and_its_own_id(name):
    safe = id_for(name)
    assert id_for(safe) == safe
    assert "/" not in safe
    assert len(safe.encode()) <= 200


def test_users_see_only_their_own(infer, model):
    infer.configure({"ann": {}, "bob": {}}, "users.yaml")
    infer("--user", "ann", "--session-id", "work", "private")
    assert listed(infer, "list", "--user", "bob") == listed(infer, "search", "private", "--user", "bob") == []
    infer("--user", "bob", "conversations", "show", "work", status=1)
    infer("--user", "bob", "--session-id", "work", "mine")
    assert (asked(model)[-1], "private" in asked(model)) == ("mine", False)


@pytest.fixture
def many(store):
    """More than are read afresh for each listing. The oldest is 000."""
    for number in range(LATEST + 20):
        said = {"role": "user", "content": f"topic{number:03} common", "workspace": "/elsewhere"}
        os.utime(write(store / f"{number:03}.jsonl", json.dumps(said) + "\n"), (number + 1, number + 1))
    return [f"{number:03}" for number in reversed(range(LATEST + 20))]


def test_old_conversations_are_listed_as_they_are_now(infer, many, store, workspace):
    assert listed(infer, "list", "--limit", 0) == many
    assert listed(infer, "list", "--offset", LATEST + 5, "--limit", 2) == many[LATEST + 5 : LATEST + 7]
    assert listed(infer, "list", "--here") == []
    with (store / "003.jsonl").open("a") as log:
        print(json.dumps({"role": "user", "content": "by hand", "workspace": str(workspace)}), file=log)
    infer("conversations", "rename", "003", "Renamed")
    assert listed(infer, "list", "--here", field="title") == ["Renamed"]


def test_a_search_goes_on_from_the_latest_to_the_old(infer, many):
    assert listed(infer, "search", "common", "--limit", 0) == many
    assert listed(infer, "search", "common", "topic003") == ["003"]


def test_deleting_an_old_conversation_clears_the_cache_of_it(infer, many, home):
    def holders():
        return [path for path in home.rglob("*") if path.is_file() and b"topic003" in path.read_bytes()]

    infer("conversations", "list", "--here")
    assert len(holders()) == 2
    infer("conversations", "delete", "003")
    assert holders() == []


def test_delete_leaves_no_text_behind(infer, say, home, store):
    say("a", "xyzzy")
    write(store / "subagents/a/child.jsonl", "xyzzy")
    infer("conversations", "delete", "a")
    assert not [path for path in home.rglob("*") if path.is_file() and b"xyzzy" in path.read_bytes()]


def test_rewind_hides_and_can_be_taken_back(infer, say, model):
    say("a", "one", "two")
    assert "from 1 to 2" in infer("conversations", "rewind", "a", "3", status=2).stderr
    infer("conversations", "rewind", "a", "2")
    lines = infer("conversations", "show", "a", "--format", "json").stdout.splitlines()
    assert [json.loads(line)["content"] for line in lines] == ["one", "All done."]
    assert "two" in infer("conversations", "show", "a", "--include-hidden").stdout
    infer("conversations", "rewind", "a", "undo")
    say("a", "three")
    assert asked(model) == ["one", "two", "three"]


def test_a_fork_goes_its_own_way(infer, say, model, store):
    say("a", "one", "two")
    before = (store / "a.jsonl").read_bytes()
    say(infer("conversations", "fork", "a", "--at", "2").stdout.strip(), "other")
    assert asked(model) == ["one", "other"]
    assert (store / "a.jsonl").read_bytes() == before


def test_export_writes_markdown_and_replaces_no_earlier_export(infer, say, model, workspace):
    model.play(bash("echo '```'"), "Done\x1b[2J")
    say("a", "hello")
    assert infer("export", "a").stdout != infer("export", "a").stdout
    text = next(workspace.glob("chat_export_*.md")).read_text()
    assert text.startswith("# hello\n\n## User\n\nhello")
    assert "````\n```" in text
    assert "\x1b" not in text
    (workspace / ".infer").mkdir()
    assert "/.infer/chat_export_" in infer("export", "a").stdout
    infer("export", "a", "--format", "json", "--output", "a.jsonl")
    assert len(read_jsonl(workspace / "a.jsonl")) == 4


def test_titles_come_in_batches_and_never_replace_the_users(infer, say, model):
    for name in "abc":
        say(name, f"about {name}")
    assert len(model.requests) == 3
    infer("conversations", "rename", "c", "Mine")
    infer.configure({"conversation": {"title_generation": {"batch_size": 1, "model": "small"}}})
    model.play('"Title of b."\nMore.', then="word " * 30)
    assert "1 more" in infer("conversation-title", "generate").stderr
    assert model.requests[0].body["model"] == "small"
    infer("conversation-title", "generate")
    infer("conversation-title", "generate", "c")
    assert listed(infer, "list", field="title") == ["Mine", "Title of b", ("word " * 10).strip()]
    assert json.loads(infer("conversation-title", "status", "--format", "json").stdout)["pending"] == 0


def test_twenty_processes_save_at_once(infer):
    for process in [infer.start(f"prompt {number}") for number in range(20)]:
        process.communicate()
    assert len(listed(infer, "search", "prompt")) == len(listed(infer)) == 20


def test_slash_commands_move_between_conversations(infer, say, model):
    say("old", "one")
    lines = ["/new Fresh", "two", "/session", "/resume old", "three", "/history", "/session rename old Named"]
    lines += ["/rewind", "/rewind 1", "/rewind undo", "/fork 2", "four", "/session delete Fresh", "/export", "/clear"]
    done = infer("repl", stdin="\n".join(lines))
    assert "Page 1 of 1" in done.stdout + done.stderr
    assert asked(model) == ["one", "four"]
    assert listed(infer, "list", field="title") == ["Named (fork)", "Named"]


def test_a_chat_can_resume_the_latest_but_a_pipe_does_not(infer, model):
    infer.configure({"chat": {"resume_latest": True}})
    infer("repl", stdin="one\n")
    infer("repl", stdin="two\n")
    assert asked(model) == ["one", "two"]
    infer("three")
    assert asked(model) == ["three"]


def test_copy_uses_a_program_or_else_the_terminal(infer, say, tmp_path):
    say("a", "hello")
    write(tmp_path / "bin/pbcopy", f"#!/bin/sh\n/bin/cat > {tmp_path}/copied").chmod(0o755)
    infer("repl", "-c", stdin="/copy md\n", env={"PATH": f"{tmp_path}/bin:/usr/bin:/bin"})
    assert (tmp_path / "copied").read_text().startswith("# hello")
    terminal = infer.on_terminal("repl", "-c", env={"PATH": "/nowhere"})
    terminal.expect("> ?")
    terminal.sendline("/copy")
    terminal.expect("\x1b]52;c;(.*?)\a")
    assert base64.b64decode(terminal.match[1]).startswith(b"User:\nhello")
    terminal.close(force=True)


def test_rewinding_with_files_puts_them_back(infer, say, model, workspace, tmp_path):
    model.play(bash("echo 1 > file"), "Done.", bash("echo 2 > file"))
    say("a", "one", "two")
    command = ("conversations", "rewind", "a", "2", "--with-files")
    assert "Run this there" in infer(*command, cwd=write(tmp_path / "other/x", "").parent, status=2).stderr
    infer(*command, "-m", "openai/has-no-key", env={"INFER_URL": ""})  # no model is needed
    assert (workspace / "file").read_text() == "1\n"
    infer("repl", "-c", stdin="/rewind 1 files\n")
    assert not (workspace / "file").exists()
