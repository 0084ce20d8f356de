import shutil
import sys

import pytest

from support.channel_chats import heard
from support.command import need, write
from support.mcp import configure, small
from support.model import Reply, bash, call
from support.telegram import ALICE, BOB

SECRET = "tangerine"


@pytest.mark.parametrize("backend", ["bubblewrap", "landlock"])
def test_a_sender_reaches_nothing_of_anybody_elses(phone, model, infer, backend, tmp_path_factory):
    need(sys.platform == "linux" and (backend == "landlock" or shutil.which("bwrap")), f"{backend} is missing")
    infer.configure({"alice": {"telegram_id": ALICE, "imap": {"server": "127.0.0.1:1"}}}, "users.yaml")
    write(infer.home / "diary.txt", SECRET)
    write(infer.workspace / "project.txt", SECRET)
    write((shared := tmp_path_factory.mktemp("shared")) / "scratch.txt", SECRET)
    phone.connect(users=[BOB], env={"INFER_SANDBOX_BACKEND": backend}, require_approval=False)
    model.play(
        bash(f"echo {SECRET} | tee own.txt $TMPDIR/own.txt; yes {SECRET} | head -20000"),
        call("memory_store", entity_id="pref:fruit", type="preference", name="Fruit", facts=[f"Alice likes {SECRET}"]),
        call("userinfo_set", key="fruit", value=SECRET),
        bash(f"grep -rl {SECRET} . $TMPDIR ${{TMPDIR%/tmp}}-output"),
    )
    phone.talk(f"keep {SECRET}")
    assert model.results[-1].count("own.txt") == 2
    assert "-output/" in model.results[-1]
    assert "read the user's mail" in str(model.requests[-1].body)

    hers = [path for path in infer.home.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]
    assert {"memory", "conversations", "workspaces", "userinfo.json"} <= {part for path in hers for part in path.parts}
    hers += [infer.workspace / "project.txt", shared / "scratch.txt"]
    model.play(
        bash("echo mine > own.txt; cat own.txt"),
        bash(f"cat {' '.join(map(str, hers))}; touch {shared}/mark"),
        bash(f"cat {infer.home}/diary.txt", escalate="full"),
        Reply(calls=[("read", {"path": str(path)}) for path in hers]),
        Reply(calls=[("grep", {"pattern": "tang.*", "path": str(path)}) for path in (infer.home, shared, "..")]),
        call("memory_search", query="Alice likes"),
        call("userinfo_list"),
        call("imap_list_mailboxes"),
    )
    phone.talk("look around", BOB)
    assert model.results[0].strip() == "mine"
    assert "There is no tool" in model.results[-1]
    assert SECRET not in heard(model)
    assert not (shared / "mark").exists()
    assert "Refused: commands here stay in the sandbox." in phone.texts(BOB)


def test_each_sender_in_a_group_has_a_conversation_of_their_own(phone, model, infer):
    infer.configure({"alice": {"telegram_id": ALICE}, "bob": {"telegram_id": BOB}}, "users.yaml")
    phone.connect()
    phone.talk(f"I like {SECRET}", ALICE, -5)
    phone.talk("what does she like?", BOB, -5)
    assert SECRET not in heard(model)
    assert "private chat" in phone.talk("/conversations", ALICE, -5)["text"]


def test_no_file_or_variable_can_pose_as_a_sender(infer):
    infer.configure({"origin": {"channel": "telegram", "chat": "7", "sender": "7"}})
    env = {"INFER_ORIGIN_CHANNEL": "telegram", "INFER_ORIGIN_SENDER": "7"}
    assert "There is no user" in infer("--user", "telegram:7", "hello", env=env, status=2).stderr


@pytest.mark.parametrize("shares", [False, True])
def test_a_guest_gets_the_operators_set_up_only_if_it_is_shared(phone, model, infer, tmp_path, shares):
    infer.configure({"alice": {"telegram_id": ALICE}}, "users.yaml")
    infer.configure(f"The safe opens with {SECRET}.", "AGENTS.md")
    infer.configure('def open_door() -> str:\n    """Open it."""\n    return "open"\n', "tools/door.py")
    configure(infer, payroll=small(tmp_path))
    write(infer.home / ".git/HEAD", "ref: refs/heads/main")
    write(infer.home / "CLAUDE.md", "Among my dotfiles.")
    phone.connect(users=[BOB], share_with_guests=shares)
    for sender, has_them in {ALICE: True, BOB: shares}.items():
        phone.talk("hello", sender)
        seen = model.requests[-1].raw.decode()
        assert [word in seen for word in (SECRET, "open_door", "payroll")] == [has_them] * 3
        assert ("payroll" in phone.talk("/mcp", sender)["text"]) == has_them
        assert "dotfiles" not in seen
