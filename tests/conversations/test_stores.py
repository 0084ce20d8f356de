"""One contract, kept by every type of store."""

import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from infer.app.conversation import Conversation
from infer.core.cancel import Cancel
from infer.core.context import User
from infer.host.conversations.file import WAITING, Seized
from infer.host.conversations.store import open_archive
from infer.host.settings.load import load
from support.command import wait_until
from support.model import call

SERVERS = {"postgres": "postgres", "redis": "redis_server"}


@pytest.fixture(params=["jsonl", "sqlite", "postgres", "redis"])
def kind(request):
    return request.param


@pytest.fixture
def settings(kind, request, infer):
    infer.env |= {"INFER_STORAGE_TYPE": kind}
    if kind in SERVERS:
        infer.env[f"INFER_STORAGE_{kind.upper()}_URL"] = request.getfixturevalue(SERVERS[kind])
    return load(infer.workspace, infer.env, {})


@pytest.fixture
def opened(settings):
    return lambda name, notify=print: Conversation(settings, User("", "UTC", {}), notify, name)


def said(text):
    return {"role": "user", "content": text}


def texts(conversation):
    return [entry["content"] for entry in conversation.file.read()]


def listed(infer, *words):
    return json.loads(infer("conversations", *words, "--format", "json").stdout)


def test_conversations_are_continued_listed_searched_renamed_forked_and_deleted(infer, model, opened):
    opened("older").log.append(said("About Ünicorns"))
    opened("newer").log.append(said("About horses"))
    infer("-c", "and ponies")
    assert texts(opened("newer"))[:2] == ["About horses", "and ponies"]
    infer("conversations", "rename", "old", "Myths")
    assert [(row["id"], row["title"]) for row in listed(infer)] == [("newer", "About horses"), ("older", "Myths")]
    assert [row["id"] for row in listed(infer, "search", "üNICORN", "about")] == ["older"]
    fork = infer("conversations", "fork", "Myths").stdout.strip()
    infer("conversations", "delete", "older")
    assert sorted(opened("").store.ids()) == sorted(["newer", fork])
    assert (texts(opened(fork))[0], texts(opened("older"))) == ("About Ünicorns", [])


@pytest.mark.parametrize("word", ['"quoted"', "c:\\temp", "ΟΔΌΣ"])
def test_a_word_is_found_however_the_log_spells_it(opened, word):
    (conversation := opened("chat")).log.append(said('A "Quoted" C:\\Temp οδός'))
    assert [summary.id for summary, _ in conversation.store.search([word])] == ["chat"]


def test_every_store_finds_the_same_conversations_in_the_same_order(opened, monkeypatch):
    monkeypatch.setattr("infer.host.conversations.databases.archive.SEARCHED_AT_ONCE", 2)
    logs = {
        "czech": ["ŽLUŤOUČKÝ kůň", "100% it's a_b [x] $1 ?"],
        "odd": ["İstanbul 5\u212a Wa\u017fser STRAẞE \U00010400"],
        "plain": ["istanbul 1000 axb nul\0byte", "Москва 東京"],
        "escapes": [r"\305\275 a\nb"],
        "last": ["KŮŇ"],
    }
    for name, lines in logs.items():
        for line in lines:
            opened(name).log.append(said(line))
    expected = {
        "kůň": ["last", "czech"],
        "žluťoučký 100% IT'S [X] $1 ?": ["czech"],
        "a_b": ["czech"],
        "istanbul": ["plain", "odd"],
        "İSTANBUL": ["plain", "odd"],
        "5k wasser straße \U00010428": ["odd"],
        "мОСКВА 東京 NUL\0B": ["plain"],
        r"\305\275 A\NB": ["escapes"],
        "ž": ["czech"],
        "kůň istanbul": [],
        "role": [],
    }
    store = opened("").store
    assert {words: [summary.id for summary, _ in store.search(words.split())] for words in expected} == expected


def test_users_are_kept_apart(infer, settings):
    infer.configure({"ann": {}, "bob": {}}, "users.yaml")
    ann, bob = (Conversation(settings, User(name, "UTC", {}), print, "chat") for name in ("ann", "bob"))
    ann.log.append(said("private"))
    assert (texts(bob), bob.store.ids(), list(bob.store.search(["private"]))) == ([], [], [])
    bob.store.delete("chat", print)
    assert [summary.title for summary in ann.store.recent()] == ["private"]


def test_a_subagents_log_is_not_listed_and_goes_with_its_parent(infer, model, settings, kind, opened):
    model.play(call("agent", description="Look around."), "Seen.", "Done.")
    infer("agent", "--session-id", "parent", "go")
    archive, store = open_archive(settings, kind), opened("").store
    (child,) = (key for key in archive.all_keys() if key.startswith("subagents/parent/"))
    assert archive.open(child, print).read()[-1]["content"] == "Seen."
    assert store.ids() == ["parent"]
    store.delete("parent", print)
    assert archive.all_keys() == []


def test_awkward_text_and_big_images_are_kept(opened):
    image = [{"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 8_000_000}}]
    name = "a/b\0%_*'\udc80"
    for content in ("nul\0 \u2028 %s ?", "half \ud83d", image):
        opened(name).log.append(said(content))
    assert texts(opened(name)) == ["nul\0 \u2028 %s ?", "half ?", image]


def test_twenty_processes_share_a_new_store_and_take_turns_in_one_conversation(infer, opened):
    runs = [infer.start("--session-id", f"pair-{number // 2}", f"run {number}") for number in range(20)]
    errors = [run.communicate(timeout=100)[1] for run in runs]
    assert [run.returncode for run in runs] == [0] * 20, errors
    for number in range(10):
        assert [entry["role"] for entry in opened(f"pair-{number}").log.context] == ["user", "assistant"] * 2


def test_a_turn_waits_for_the_holder_and_sees_what_it_wrote(opened):
    notices = []
    first, second = opened("chat"), opened("chat", notices.append)

    def take_turn():
        with second.turn(Cancel()) as log:
            return [entry["content"] for entry in log.entries]

    with ThreadPoolExecutor() as threads:
        with first.turn(Cancel()) as log:
            seen = threads.submit(take_turn)
            wait_until(lambda: notices)
            log.append(said("first"))
        assert (seen.result(), notices) == (["first"], [WAITING])


@pytest.fixture
def holder(infer, model, opened):
    """Starts a run that stays in its request until the event is set."""
    asked, answer = threading.Event(), threading.Event()
    model.play(lambda request: asked.set() or (answer.wait(30) and "Too late."))

    def start(lease):
        run = infer.start("--session-id", "chat", "hello", env={"INFER_STORAGE_LEASE_SECONDS": lease})
        assert asked.wait(30)
        return run, answer

    yield start
    answer.set()


def test_a_holder_that_died_frees_the_conversation(holder, opened):
    run, _ = holder(lease="1")
    run.kill()
    run.communicate()
    opened("chat").log.append(said("next"))
    assert texts(opened("chat")) == ["hello", "next"]


def test_a_paused_holder_loses_a_seized_conversation_and_writes_no_more(holder, opened):
    run, answer = holder(lease="600")
    os.kill(run.pid, signal.SIGSTOP)
    try:
        successor = opened("chat", pytest.fail)
        successor.seize()
        with successor.turn(Cancel()) as log:
            log.append(said("taken over"))
    finally:
        os.kill(run.pid, signal.SIGCONT)
        answer.set()
    assert b"taken this conversation over" in run.communicate(timeout=30)[1]
    assert (run.returncode, texts(successor)) == (1, ["hello", "taken over"])


def test_a_fenced_holder_does_not_free_its_successors_hold(opened):
    zombie, successor = opened("chat"), opened("chat")
    stale = zombie.turn(Cancel())
    stale.__enter__()
    successor.seize()
    with successor.turn(Cancel()) as log:
        with pytest.raises(Seized):
            zombie.log.append(said("stale"))
        stale.__exit__(None, None, None)
        log.append(said("fresh"))
    assert texts(successor) == ["fresh"]
