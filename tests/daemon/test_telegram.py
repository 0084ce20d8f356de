import json
import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.core.channels import Button
from infer.core.errors import InferError
from infer.host.channels.markup import cut_to, parts_of
from infer.host.channels.pacing import Pace
from support.channels import Notebook, listening, opened, post
from support.command import wait_until, write
from support.telegram import ALICE, BOB, STRANGER, TOKEN, ApiError, FakeTelegram, free_port, units

CHAT = str(ALICE)


@pytest.fixture
def telegram():
    with FakeTelegram() as fake:
        yield fake


@pytest.fixture
def channel(telegram, infer):
    with opened(infer, telegram.settings()) as channels:
        yield channels["telegram"]


def test_a_message_arrives_and_the_answer_is_a_formatted_reply_without_a_preview(telegram, channel):
    with listening(channel) as inbox:
        asked = telegram.say("hello")
        incoming = inbox.next()
    ids = channel.send(incoming.chat, "**Hi** 😀 `my_var < 3`", reply_to=incoming.message)
    (sent,) = telegram.sent
    assert (incoming.text, incoming.sender, ids) == ("hello", CHAT, [str(sent["message_id"])])
    assert sent["text"] == "Hi 😀 my_var < 3"
    assert [(each["type"], each["offset"]) for each in sent["entities"]] == [("bold", 0), ("code", 6)]
    assert sent["reply_to_message"]["message_id"] == asked["message_id"]
    assert sent["link_preview_options"] == {"is_disabled": True}


def test_strangers_are_ignored_on_buttons_too_and_presses_are_answered(telegram, channel, caplog):
    channel.send(CHAT, "May I?", buttons=[Button("Yes", "y"), Button("No", "n")])
    with listening(channel) as inbox:
        telegram.say("let me in", STRANGER)
        ignored = telegram.press(telegram.sent[0], "Yes", STRANGER)
        telegram.press(telegram.sent[0], "No")
        press = inbox.next()
        wait_until(lambda: telegram.unanswered == {ignored["callback_query"]["id"]})
    assert (press.button, press.sender, press.message) == ("n", CHAT, str(telegram.sent[0]["message_id"]))
    assert str(STRANGER) in caplog.text
    assert "let me in" not in caplog.text


def test_an_empty_list_admits_nobody_and_users_yaml_adds_to_it(telegram, infer):
    with opened(infer, telegram.settings(allowed_users=[])) as channels:
        assert not any(map(channels["telegram"].admits, [CHAT, "", "None"]))
        write(infer.home / ".infer/users.yaml", f"alice:\n  telegram_id: {ALICE}\nbob:\n")
        assert [channels["telegram"].admits(each) for each in (CHAT, str(BOB), "None")] == [True, False, False]


def test_a_restart_replays_nothing_and_a_new_token_starts_afresh(telegram, channel, infer):
    notes = Notebook()
    telegram.say("one")
    seen = list(telegram.pending)
    with listening(channel, notes) as inbox:
        first = inbox.next()
        wait_until(lambda: notes)
    telegram.pending[:0] = seen  # as if the process had died before its next poll
    telegram.say("two")
    with listening(channel, notes) as inbox:
        second = inbox.next()
    assert (second.text, first.id < second.id) == ("two", True)
    with FakeTelegram("777:another") as other, opened(infer, other.settings()) as channels:
        other.say("three")
        with listening(channels["telegram"], notes) as inbox:
            assert inbox.next().text == "three"


def test_a_message_that_could_not_be_stored_comes_again(telegram, channel):
    telegram.say("keep me")
    with listening(channel, failures=1) as inbox:
        assert inbox.next().text == "keep me"


def test_a_second_poller_is_reported_and_waited_out(telegram, channel, caplog):
    telegram.faults["getUpdates"] = [ApiError(409, "Conflict: terminated by other getUpdates request")]
    telegram.say("still here")
    with listening(channel) as inbox:
        assert inbox.next().text == "still here"
    assert "Another program is taking this bot's messages" in caplog.text


def test_replies_and_commands_in_groups(telegram, channel):
    channel.send(CHAT, "An earlier answer")
    with listening(channel) as inbox:
        telegram.say("/news@other_bot", chat=-5)
        telegram.say("/news@Infer_Test_Bot europe", chat=-5)
        telegram.reply(telegram.sent[0], "why?")
        command, reply = inbox.next(), inbox.next()
    assert (command.text, command.chat, command.sender) == ("/news europe", "-5", CHAT)
    assert (reply.replied_to, reply.quoted) == (str(telegram.sent[0]["message_id"]), "An earlier answer")


@pytest.mark.parametrize(
    ("field", "name", "expected"),
    [
        ("photo", "", ("photo", "photo.jpg")),
        ("video", "cat.mov", ("video", "cat.mov")),
        ("video_note", "", ("video", "video.mp4")),
        ("voice", "", ("voice", "voice.ogg")),
        ("audio", "talk.m4a", ("voice", "talk.m4a")),
        ("document", "../../notes.pdf", ("document", "notes.pdf")),
    ],
)
def test_files_arrive_with_their_caption(telegram, channel, field, name, expected):
    telegram.send_file(field, b"content", name, caption="look")
    with listening(channel) as inbox:
        incoming = inbox.next()
    (file,) = incoming.attachments
    assert (incoming.text, file[:2], channel.download(file)) == ("look", expected, b"content")


def test_an_album_is_one_message_and_a_file_over_the_limit_says_so(telegram, channel):
    telegram.send_file("photo", b"1", caption="compare", media_group_id="7")
    telegram.send_file("video", bytes(21 << 20), media_group_id="7")
    with listening(channel) as inbox:
        album = inbox.next()
    assert (album.text, len(album.attachments)) == ("compare", 2)
    with pytest.raises(InferError, match="20 MB"):
        channel.download(album.attachments[1])


def test_a_long_code_block_is_code_in_every_part_with_buttons_under_the_last(telegram, channel):
    code = "<b> || '😀😀😀'\n" * 700
    channel.send(CHAT, f"```python\n{code}```", buttons=[Button("More", "m")])
    assert "".join(telegram.texts()).strip() == code.strip()
    assert [each["entities"][0]["type"] for each in telegram.sent] == ["pre"] * 3
    assert [bool(telegram.buttons(each)) for each in telegram.sent] == [False, False, True]


@given(
    st.lists(
        st.sampled_from(
            ["**", "`", "```\n", "\n", "😀" * 900, "word " * 300, "[a](b)", "> ", "<b>", "||", "\\", "\ud83d", "|"]
        )
    )
)
def test_any_markdown_gives_parts_that_fit(pieces):
    assert units(cut_to("".join(pieces), 1024)) <= 1024
    for text, entities in parts_of("".join(pieces)):
        assert text.strip()
        assert max([0, *(each.offset + each.length for each in entities)]) <= units(text) <= 4096


@pytest.mark.parametrize(
    "text",
    [
        "my_var < 3 & a_b",
        "a List<String> of <name>",
        "from $5 to $10",
        "a || b ||| c",
        "So:\n\n<div>\n<b>hi</b>\n</div>",
    ],
)
def test_what_only_looks_like_markup_is_kept(text):
    assert parts_of(text)[0].text.strip() == text


def test_formatting_that_is_refused_is_sent_plain(telegram, channel):
    telegram.faults["sendMessage"] = [ApiError(400, "Bad Request: can't parse entities")]
    channel.send(CHAT, "**my_var** < 3", reply_to="1")
    assert [(each["text"], "entities" in each) for each in telegram.sent] == [("my_var < 3", False)]


@pytest.mark.filterwarnings("ignore:.*retry_after")
def test_a_flood_wait_and_a_bad_gateway_are_sat_out(telegram, channel, monkeypatch):
    waits = []

    async def note(seconds):
        waits.append(seconds)

    monkeypatch.setattr("infer.host.channels.telegram.api.sleep", note)
    telegram.faults["sendMessage"] = [ApiError(429, "Too Many Requests", retry_after=17), ApiError(502, "Bad Gateway")]
    channel.send(CHAT, "patient")
    assert (telegram.texts(), waits) == (["patient"], [17, 0.25])


@given(st.lists(st.floats(0, 5), max_size=40))
def test_a_pace_never_lets_more_through_than_its_limit(gaps):
    pace, now, turns = Pace(3, 3), 0, []
    for gap in gaps:
        now += gap
        turns.append(now + pace.reserve(now))
    assert all(later - earlier > 2.999 for earlier, later in zip(turns, turns[3:], strict=False))


def test_revising_takes_the_buttons_away_and_a_huge_image_goes_as_a_file(telegram, channel):
    (message,) = channel.send(CHAT, "May I?", buttons=[Button("Yes", "y")])
    for _ in range(2):
        channel.revise(CHAT, message, "Approved")
    channel.show_typing(CHAT)
    channel.send_image(CHAT, b"small", "x" * 2000)
    telegram.faults["sendPhoto"] = [ApiError(400, "Bad Request: PHOTO_INVALID_DIMENSIONS")]
    channel.send_image(CHAT, b"tall")
    question, photo, file = telegram.sent
    assert (question["text"], telegram.buttons(question), units(photo["caption"])) == ("Approved", {}, 1024)
    assert telegram.files[file["document"]["file_id"]] == b"tall"


def test_the_token_is_in_no_error_and_no_log(telegram, infer, caplog):
    caplog.set_level(logging.DEBUG)
    with opened(infer, telegram.settings()) as channels:
        telegram.faults["sendMessage"] = [ApiError(400, f"No route to /bot{TOKEN}/sendMessage")]
        with pytest.raises(InferError) as echoed:
            channels["telegram"].send(CHAT, "hi")
        telegram.token = "1:revoked"
        with (
            pytest.raises(InferError, match="does not accept the bot's token") as revoked,
            listening(channels["telegram"]) as inbox,
        ):
            inbox.ended.result(10)
    assert TOKEN.partition(":")[2] not in f"{echoed.value}{revoked.value}{caplog.text}"


def test_the_webhook_wants_its_secret_and_acknowledges_only_what_was_stored(telegram, infer):
    address = f"127.0.0.1:{free_port()}"
    options = telegram.settings(webhook_url="https://bot.example/hook", listen=address)
    telegram.say("by webhook")
    update = json.dumps(telegram.pending[0]).encode()
    with opened(infer, options) as channels, listening(channels["telegram"], failures=1) as inbox:
        header = "X-Telegram-Bot-Api-Secret-Token"
        secret = {header: wait_until(lambda: telegram.webhook)["secret_token"]}
        assert [post(address, update, each)[0] for each in ({}, {header: "wröng"})] == [403, 403]
        assert [post(address, body, secret)[0] for body in (b"{", b"[]", b"{}")] == [400] * 3
        assert post(address, b"", secret | {"Content-Length": str(1 << 30)})[0] == 413
        assert [post(address, update, secret)[0] for _ in range(2)] == [500, 200]
        assert inbox.next().text == "by webhook"
    with opened(infer, telegram.settings()) as channels, listening(channels["telegram"]):
        assert wait_until(lambda: telegram.called("getUpdates") and not telegram.webhook)


def test_only_channels_that_are_switched_on_open_and_a_bad_token_is_explained(telegram, infer):
    for options in (telegram.settings(enabled=False), telegram.settings() | {"enabled": False}):
        with opened(infer, options) as channels:
            assert channels == {}
    for token, complaint in (("", "bot_token is not set"), ("my bot", "BotFather")):
        with pytest.raises(InferError, match=complaint), opened(infer, telegram.settings(bot_token=token)):
            pass


def test_a_plugin_adds_a_channel(infer, tmp_path, monkeypatch):
    write(tmp_path / "site/pigeon.py", "class Pigeon:\n  def __init__(self, settings): pass\n  def close(self): pass\n")
    write(tmp_path / "site/pigeon-1.dist-info/entry_points.txt", "[infer.channels]\npigeon = pigeon:Pigeon\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    with opened(infer, {}) as channels:
        assert list(channels) == ["pigeon"]


def test_a_group_gets_twenty_messages_a_minute(telegram, infer, monkeypatch):
    waits = []

    async def note(seconds):
        waits.append(seconds)

    monkeypatch.setattr("infer.host.channels.telegram.api.sleep", note)
    telegram.chats.add(-5)
    with opened(infer, telegram.settings(messages_per_second=30)) as channels:
        for _ in range(21):
            channels["telegram"].send("-5", "again")
    assert waits[:9] == [0] * 9
    assert waits[-3] > 30


def test_ai_webfetchs_keys_are_understood(telegram, infer):
    bot = {"webhook_url": "http://bot.example/", "listen": f"127.0.0.1:{free_port()}", "allow_unregistered_users": True}
    infer.configure({"token": TOKEN, "bot": bot}, "telegram.yaml")
    with opened(infer, {"telegram": {"enabled": True, "api_url": telegram.url}}) as channels:
        assert channels["telegram"].admits(str(STRANGER))
        with pytest.raises(InferError, match="https url"), listening(channels["telegram"]) as inbox:
            inbox.ended.result(10)
