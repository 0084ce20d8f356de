import shutil
import subprocess

import pytest

from support.channel_chats import heard
from support.command import need, wait_until, write
from support.mcp import configure, small
from support.model import Http, bash, call
from support.telegram import ALICE, BOB

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
GROUP = -5


@pytest.fixture
def own(infer):
    return infer.home / ".infer/workspaces/owner"


def test_a_chat_is_one_conversation_and_a_reply_branches_it(phone, model, infer):
    write(infer.home / ".infer/skills/haiku/SKILL.md", "---\nname: haiku\ndescription: Verse\n---\nCount syllables.")
    phone.connect()
    model.play("Pears.", "Plums.", "Figs.", "Dates.", "Limes.")
    first, second = phone.talk("one"), phone.talk("/think /haiku two")
    assert (first["text"], second["text"]) == ("Pears.", "Plums.")
    assert "Pears." in heard(model)
    assert (infer.home / f".infer/conversations/channel-telegram-{ALICE}.jsonl").is_file()
    phone.talk("three", to=first)
    assert [word in heard(model) for word in ("Pears.", "Plums.", "syllables")] == [True, False, False]
    phone.talk("/new")
    phone.talk("four", to=second)
    assert [word in heard(model) for word in ("Plums.", "Figs.", "syllables")] == [True, False, True]
    phone.talk("/new")
    phone.talk("five", to=second | {"message_id": 99999, "text": "an old remark"})
    assert [word in heard(model) for word in ("an old remark", "Pears.")] == [True, False]


def test_an_idle_chat_goes_on_from_a_summary(phone, model):
    phone.connect(env={"INFER_COMPACT_ROLLOVER_ON_IDLE_MINUTES": "0.000001"})
    model.play("Pears.", "They spoke of fruit.", "Plums.")
    phone.talk("one")
    assert phone.talk("two")["text"] == "Plums."
    assert [word in heard(model) for word in ("spoke of fruit", "Pears.")] == [True, False]


def test_only_listed_commands_work_and_the_owner_continues_a_terminal_conversation(phone, model, infer):
    infer.configure({"models": {"fast": {"provider": "openai-compatible", "model": "quick", "base_url": model.url}}})
    write(infer.home / "diary.txt", "dear diary")
    model.play("Begun at the desk.")
    infer("agent", "--session-id", "desk", "plan a trip")
    phone.connect()
    for command in ("/config set sandbox.enabled false", "/mode yolo", "/export x", "/think /undo"):
        assert "no command" in phone.talk(command)["text"]
    for command in ("/mcp add x touch made", "/skills install a/b"):
        assert "can only be used" in phone.talk(command)["text"]
    assert "/conversations" in phone.talk("/start")["text"]
    phone.talk(f"!cat {infer.home}/diary.txt @{infer.home}/diary.txt")
    assert "dear diary" not in heard(model)
    assert "plan a trip" in phone.talk("/conversations")["text"]
    phone.talk("/conversations desk")
    assert "fast" in phone.talk("/model nonesuch")["text"]
    phone.talk("/model fast")
    phone.talk("go on")
    assert "Begun at the desk." in heard(model)
    assert model.requests[-1].body["model"] == "fast"
    assert "fast" in phone.talk("/cost")["text"]
    model.play(then=Http('{"error": {"message": "bad\\nrequest"}}', 400))
    assert "bad request" in phone.talk("again")["text"]


def test_only_the_sender_who_was_asked_can_answer(phone, model, infer):
    phone.connect(users=(ALICE, BOB))
    model.play(bash("touch made"), "Left alone.", call("ask_user", question="Which?", options=[{"label": "Red"}]))
    message = phone.say("make it", ALICE, GROUP)
    question = phone.wait_for("touch made", GROUP)
    phone.press(question, "Approve", BOB)
    phone.say("No", ALICE, GROUP)
    assert phone.answer_to(message)["text"] == "Left alone."
    assert not list(infer.home.rglob("made"))
    assert not phone.buttons(question)
    message = phone.say("choose")
    phone.press(phone.wait_for("Which?"), "Red")
    phone.answer_to(message)
    assert model.results == ["The user answered: Red"]
    assert "owner" in phone.talk("/conversations", BOB)["text"]


def test_an_approval_is_refused_when_time_is_up_and_stop_ends_a_turn(phone, model, own):
    phone.connect(approval_seconds=1)
    assert phone.talk("/stop")["text"] == "Nothing is running."
    model.play(bash("touch made"), "Left alone.", bash("tail -f /dev/null"))
    assert phone.talk("make it")["text"] == "Left alone."
    assert "Refused: there was no answer in time." in phone.texts()
    assert not (own / "made").exists()
    message = phone.say("wait")
    wait_until(lambda: len(model.requests) == 3)
    phone.say("/stop")
    assert phone.answer_to(message)["text"] == "Stopped."


def test_an_approval_spells_out_what_would_reorder_its_command(phone, model):
    phone.connect()
    model.play(bash("touch \u202egpj.sh"), "Left alone.")
    phone.say("make it")
    assert "touch \\u202egpj.sh" in phone.wait_for("gpj.sh")["text"]


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_a_waiting_approval_survives_its_daemon(phone, model, own, end):
    daemon = phone.connect()
    model.play(bash("echo 1 >> count"), bash("echo 2 >> count"), "Counted.")
    message = phone.say("count")
    phone.press(phone.wait_for("echo 1"), "Approve")
    question = phone.wait_for("echo 2")
    phone.talk("/help", ALICE, GROUP)  # by now the question is noted as sent
    getattr(daemon, end)()
    phone.connect()
    phone.press(question, "Approve")
    assert phone.answer_to(message)["text"] == "Counted."
    assert (own / "count").read_text() == "1\n2\n"
    assert sum("echo 2" in text for text in phone.texts()) == 1
    assert len(model.requests) == 3


def test_a_call_that_was_cut_off_is_reported_and_not_repeated(phone, model, own):
    daemon = phone.connect(require_approval=False)
    model.play(bash("echo 1 >> count; sleep 60"), "Checked.")
    message = phone.say("count")
    wait_until((own / "count").exists)
    daemon.kill()
    phone.connect(require_approval=False)
    assert phone.answer_to(message)["text"] == "Checked."
    assert "interrupted" in model.results[0]
    assert (own / "count").read_text() == "1\n"
    assert heard(model).count('"count"') == 1


def test_files_come_and_go(phone, model, own, tmp_path):
    phone.connect(image_retention=1)
    for _ in range(2):
        phone.answer_to(phone.send_file("photo", PNG))
    assert len(list(own.glob("inbox/photos/*"))) == 1
    model.play(call("send_image", path=str(next(own.glob("inbox/photos/*"))), caption="Yours"))
    phone.answer_to(phone.send_file("document", b"eggs and milk", "../list.txt", "read this"))
    assert heard(model).count("data:image/png") == 1
    assert "eggs and milk" in heard(model)
    assert next(own.glob("inbox/*list.txt")).read_text() == "eggs and milk"
    assert "Yours" in phone.texts()
    (own / "inbox").rename(tmp_path / "elsewhere")
    (own / "inbox").symlink_to(tmp_path / "elsewhere")
    assert "links out" in phone.answer_to(phone.send_file("document", b"x", "x.txt"))["text"]


def test_a_reply_keeps_its_mcp_servers_and_digests_take_prefixes(phone, model, infer, tmp_path):
    configure(infer, s=small(tmp_path) | {"enabled": False})
    phone.connect()
    answer = phone.talk("/nothink /mcp s hello")
    phone.talk("/new")
    phone.talk("plain")
    assert "s__pid" not in model.requests[-1].tool_names
    phone.talk("more", to=answer)
    assert "s__pid" in model.requests[-1].tool_names
    assert (infer.home / "marks").exists()  # the server starts outside what the sender can write
    assert "users.yaml" in phone.talk("/mcp s /mail 3")["text"]
    assert "news" in phone.talk("/think /news")["text"]


def test_a_video_reaches_the_model_as_frames(phone, model, tmp_path):
    need(shutil.which("ffmpeg"), "ffmpeg is missing")
    subprocess.run(["ffmpeg", "-f", "lavfi", "-i", "testsrc=d=1:s=64x64", clip := tmp_path / "clip.mp4"], check=True)
    phone.connect()
    phone.answer_to(phone.send_file("video", clip.read_bytes()))
    assert "data:image/" in heard(model)
    assert "video_get_frames" in model.requests[-1].tool_names
