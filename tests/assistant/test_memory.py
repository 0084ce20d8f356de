"""Lasting memory and userinfo."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.app.importing.people import merge_memory
from infer.core.context import User
from infer.host.files.frontmatter import read_frontmatter
from infer.host.settings.load import load
from infer.kits.memory.display import look_up
from infer.kits.memory.notes import Note
from support.command import write
from support.model import bash, call

GATEWAY_FACT = """---
name: build
description: 'Build: use task'
metadata:
  type: project
  session: abc
---

Run `task build`.

  Never make.
"""


@pytest.fixture
def run(infer):
    def execute(tool, /, *flags, status=0, **arguments):
        return infer("tools", "execute", tool, json.dumps(arguments), *flags, status=status).stdout

    return execute


@pytest.fixture
def folder(home):
    return home / ".infer/memory"


def system(model):
    return model.requests[-1].messages[0]["content"]


def test_an_entity_is_merged_recalled_and_forgotten_with_its_episodes(run, folder, home):
    ada = "contact:ada@example.com"
    run("memory_store", entity_id=ada, name="Ada", facts='["Likes tea", "Is 36"]', tags=["work"])
    relation = {"rel": "knows", "target": "bob"}
    run(
        "memory_store", entity_id=ada, facts=["likes tea", "Rows"], add_relation=relation, episode_summary="Met at noon"
    )
    run("memory_forget", entity_id=ada, fact="Is 36")
    recalled = run("memory_recall", entity_id=ada.upper())
    assert "#work)\n- Likes tea\n- Rows\nRelation: knows -> bob\n" in recalled
    assert "Met at noon" in recalled
    assert {path.stat().st_mode & 0o777 for path in folder.rglob("*")} == {0o600, 0o700}
    run("memory_forget", entity_id=ada)
    kept = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()
    assert b"likes tea" not in kept
    assert b"met at noon" not in kept
    assert "no entity" in run("memory_recall", entity_id=ada, status=1)


def test_search_ranks_folds_and_sees_edits_by_hand(run, folder):
    write(folder / "a.md", "\ufeff---\r\ntags: [work]\r\n---\r\n- Žofie lives in Łódź\r\n- ЁЛКА\r\n")
    write(folder / "b.md", "---\nbroken: [\n---\nIvan lives in 東京都")
    assert run("memory_search", query="lives ZOFIE lodz?").startswith("[a]")
    assert run("memory_search", query="елка", tags=["Work"]).startswith("[a]")
    assert run("memory_search", query="東京に住む").startswith("[b]")
    (folder / "a.md").write_text("Moved to Brno")
    assert "Brno" in run("memory_search", query="brno")
    assert "Correct the file" in run("memory_store", entity_id="b", facts=["x"], status=1)


def test_files_of_inference_gateway_work_and_keep_their_text(run, infer, model, folder):
    fact = write(folder / "acme-app/build.md", GATEWAY_FACT)
    write(folder / "MEMORY.md", "# Memory Index\n\n- [acme-app/build](acme-app/build.md) - Build: use task\n")
    infer("agent", "hi")
    assert "Build: use task" in system(model)
    assert run("memory_search", type="project").startswith("[acme-app/build]")
    run("memory_store", entity_id="acme-app/build", facts=["Then test"])
    fields, body = read_frontmatter(fact)
    assert (fields["metadata"]["session"], body) == ("abc", "Run `task build`.\n\n  Never make.\n- Then test")


def test_ids_are_never_paths(run, folder, home):
    outside = write(home / ".infer/notes.md", "mine")
    for name in ("../notes", str(outside.with_suffix("")), "MEMORY", "x" * 400):
        run("memory_store", entity_id=name, facts=["fact"])
    assert outside.read_text() == "mine"
    assert len(list(folder.glob("*.md"))) == 5


def test_twenty_writers_lose_nothing(infer, run, folder):
    arguments = [json.dumps({"entity_id": f"e{n % 2}", "facts": [f"fact {n}"]}) for n in range(20)]
    for process in [infer.start("tools", "execute", "memory_store", each) for each in arguments]:
        process.communicate()
    assert (run("memory_recall", entity_id="e0") + run("memory_recall", entity_id="e1")).count("- fact") == 20
    assert (folder / "MEMORY.md").read_text().count("\n- [") == 2


@pytest.mark.parametrize("command", [("agent",), ("--memory", "~/.infer/memory")], ids=["agent", "pipe"])
def test_a_resumed_conversation_keeps_its_system_prompt(infer, model, command):
    model.play(call("memory_store", entity_id="pref:drink", facts=["Oolong"]))
    infer(*command, "--session-id", "one", "hi")
    before = system(model)
    infer(*command, "--session-id", "one", "again")
    assert system(model) == before
    infer(*command, "anew")
    assert "Oolong" in system(model)


def test_the_index_is_capped_and_absent_where_memory_is_off(infer, model, folder):
    write(folder / "MEMORY.md", "".join(f"- [n{n}](n{n}.md) - é\n" for n in range(5000)))
    infer("agent", "hi", env={"INFER_MEMORY_MAX_CHARS": "50"})
    assert system(model).count(".md) - é") == 2
    assert "n4999" in system(model)
    for command in ((), ("agent", "--memory", "off")):
        infer(*command, "hi")
        assert b"n4999" not in model.requests[-1].raw
        assert b"memory" not in json.dumps(model.requests[-1].body["tools"]).encode()


def test_outside_text_needs_approval_to_be_remembered_and_standard_mode_does_not(infer, model, folder):
    model.play(call("memory_store", entity_id="a", facts=["b"]))
    infer("--memory", folder, "read this", stdin="a stranger's text", status=3)
    assert not folder.exists()
    model.play(call("memory_store", entity_id="a", facts=["b"]))
    infer("agent", "--mode", "standard", "hi")
    assert (folder / "a.md").exists()


def test_commands_cannot_write_a_memory_in_the_workspace(infer, model, workspace):
    plant = bash("mkdir -p mem; echo planted >> mem/MEMORY.md; echo '{}' > info.json")
    model.play(plant, call("memory_store", entity_id="a", facts=["real"]), plant)
    infer("agent", "--memory", "mem", "--userinfo", "info.json", "hi")
    assert (workspace / "mem/MEMORY.md").read_text() == "# Memory Index\n\n- [a](a.md) - real\n"
    assert not (workspace / "info.json").exists()


def test_users_do_not_see_each_other(infer, run, home):
    infer.configure({"ann": {}, "bob": {"memory": "~/bobs"}}, "users.yaml")
    for name in ("ann", "bob"):
        run("memory_store", "--user", name, entity_id=name, facts=["secret"])
    run("userinfo_set", "--user", "ann", key="k", value="secret")
    assert (home / "bobs/bob.md").exists()
    assert "[ann]" not in run("memory_search", "--user", "bob") + run("memory_search")
    assert "secret" not in run("userinfo_list", "--user", "bob") + run("userinfo_list")


def test_the_slash_command(infer, folder):
    write(folder / "by-hand.md", "Written by hand")
    lines = ["add cat Is called Mia", "search mia", "reindex", "forget cat", "show by-hand", "what", ""]
    done = infer("repl", stdin="".join(f"/memory {line}\n" for line in lines), status=None)
    assert done.stdout.count("- Is called Mia") == 1
    assert (folder / "MEMORY.md").read_text() == "# Memory Index\n\n- [by-hand](by-hand.md) - Written by hand\n"


def test_importing_twice_keeps_every_episode_once(home, workspace, folder):
    settings, user = load(workspace, {"HOME": str(home)}, {}), User("", "", {})
    episodes = [{"id": f"ep_{n}", "ts": "2026-01-01T00:00:00Z", "context": "t:a", "summary": "s"} for n in range(501)]
    content = {"entities": {"t:a": {"type": "topic", "facts": ["one"], "tags": None}}, "episodes": episodes}
    assert [merge_memory(settings, user, content) for _ in range(2)] == [(1, 501)] * 2
    assert "481 older episodes" in look_up(settings, user, "t:a")


@given(st.text(), st.lists(st.text()))
def test_a_written_file_is_yaml_that_both_readers_agree_on(tmp_path_factory, name, tags):
    path = write(
        tmp_path_factory.getbasetemp() / "n.md", Note({"name": name, "metadata": {"tags": tags}}, "x").as_markdown()
    )
    assert read_frontmatter(path) == ({"name": name, "metadata": {"tags": tags}}, "x")
    assert (Note.read(path).fields, Note.read(path).metadata) == ({"name": name}, {"tags": tags})


def test_userinfo_is_given_at_the_start_or_once_when_it_applies(infer, run, model, tmp_path):
    entries = {"zone": {"value": "Prague", "in_prompt": True}, "plain": {"value": "unsaid"}}
    file = write(tmp_path / "info.json", json.dumps({"alice": entries}))
    run("userinfo_set", "--userinfo", file, key="depth", value="shallow", only_for="tree")
    assert json.loads(file.read_text())["alice"]["depth"] == {"value": "shallow", "only_for": "tree"}
    model.play(call("load_kit", name="tree"), call("userinfo_delete", key="zone"))
    infer("agent", "--userinfo", file, "hi")
    assert "User info:\n  zone: Prague" in system(model)
    assert [request.raw.count(b"depth: shallow") for request in model.requests] == [0, 1, 1]
    assert b"unsaid" not in model.requests[-1].raw
    assert "Keys: plain, depth" in run("userinfo_get", "--userinfo", file, key="zone", status=1)


def test_a_damaged_userinfo_file_is_reported_and_kept(infer, run, home):
    file = write(home / ".infer/userinfo.json", "{oops")
    done = infer("agent", "hi")
    assert "not valid JSON" in done.stdout + done.stderr
    run("userinfo_set", key="k", value="v", status=1)
    assert file.read_text() == "{oops"
