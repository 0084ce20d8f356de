import pytest

from support.model import Http
from support.telegram import ALICE, BOB, TOKEN, FakeTelegram


@pytest.fixture
def telegram(infer):
    with FakeTelegram() as fake:
        fake.chats |= {-1, -2}
        infer.configure(fake.settings(enabled=False), "channels.yaml")
        infer.configure({"alice": {"telegram_id": ALICE, "chats": {"mail": -2}}}, "users.yaml")
        yield fake


@pytest.mark.parametrize("command", [(), ("--stream",), ("agent",)])
def test_the_answer_alone_goes_to_the_users_chat_and_not_to_stdout(infer, model, telegram, command):
    model.play("It is **done**.")
    assert infer(*command, "--telegram", "do it").stdout == ""
    assert telegram.texts() == ["It is done."]
    assert "ask_user" not in model.requests[0].tool_names


def test_a_chat_id_beats_the_users_and_json_is_sent_as_code(infer, model, telegram):
    model.play('{"a_b_c":"*x*"}')
    infer("--telegram-chatid", "-1", "-j", '{"a_b_c":"string"}', "do it")
    assert '"*x*"' in telegram.texts(-1)[0]


def test_a_failure_goes_to_the_chat_of_its_category(infer, telegram):
    reason = infer("mail", "--telegram", status=1).stderr.removeprefix("infer: ")
    assert telegram.texts(-2)[0].split() == f"infer mail failed: {reason}".split()


def test_an_answer_that_cannot_be_delivered_is_printed(infer, model, telegram):
    model.play("Precious.")
    done = infer("--telegram-chatid", "404", "do it", status=1)
    assert (done.stdout, "write to the bot" in done.stderr, TOKEN in done.stderr) == ("Precious.\n", True, False)


def test_a_failure_that_cannot_be_delivered_is_still_the_one_reported(infer, model, telegram):
    model.play(Http('{"error":{"message":"No such model"}}', 400))
    assert "No such model" in infer("--telegram-chatid", "404", "do it", status=1).stderr


def test_what_is_missing_is_an_error_before_any_work(infer, model, telegram):
    assert "not a Telegram chat" in infer("--telegram-chatid", "alice", "hi", status=2).stderr
    assert "not with `models`" in infer("models", "--telegram", status=2).stderr
    infer.configure({"alice": {}, "bob": {"telegram_id": BOB}}, "users.yaml")
    assert "name a --user" in infer("--telegram", "hi", status=2).stderr
    assert "give alice a telegram_id" in infer("--telegram", "--user", "alice", "hi", status=2).stderr
    infer.configure({}, "channels.yaml")
    assert "bot_token is not set" in infer("--telegram", "--user", "bob", "hi", status=1).stderr
    assert (model.requests, telegram.sent) == ([], [])
