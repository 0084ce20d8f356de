import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from infer.core.channels import Button
from infer.core.errors import InferError
from infer.host.channels.whatsapp.outbound import messages_for
from support.channels import listening, opened, post
from support.command import wait_until
from support.whatsapp import ALICE, STRANGER, TOKEN, VERIFY, FakeWhatsApp, choices, error


@pytest.fixture
def whatsapp():
    with FakeWhatsApp() as fake:
        yield fake


@pytest.fixture
def channel(whatsapp, infer):
    with opened(infer, whatsapp.settings()) as channels:
        yield channels["whatsapp"]


def test_a_message_arrives_and_is_answered_in_whatsapps_own_marks(whatsapp, channel):
    with listening(channel) as inbox:
        assert whatsapp.say("hello") == 200
        incoming = inbox.next()
    channel.show_typing(incoming.chat)
    channel.send(incoming.chat, "😀 **Hi _you_**, `a*b` [here](https://a.example/)", reply_to=incoming.message)
    assert (incoming.text, incoming.sender, whatsapp.read) == ("hello", ALICE, [incoming.message])
    assert whatsapp.sent[0]["text"] == {"body": "😀 *Hi _you_*, `a*b` here (https://a.example/)", "preview_url": False}
    assert whatsapp.sent[0]["context"] == {"message_id": incoming.message}


def test_the_webhook_proves_itself_only_to_the_verify_token(whatsapp, channel):
    with listening(channel):
        wait_until(whatsapp.is_listened_to)
        paths = [f"/?hub.mode=subscribe&hub.challenge=42&hub.verify_token={word}" for word in (VERIFY, "guess", "")]
        assert [post(whatsapp.webhook, None, {}, "GET", path) for path in paths] == [(200, "42"), (403, ""), (403, "")]


def test_forgeries_strangers_statuses_and_other_numbers_do_not_arrive(whatsapp, channel):
    with listening(channel) as inbox:
        assert [whatsapp.say("forged", secret=secret) for secret in ("", "guess")] == [403, 403]
        assert whatsapp.say("hi", STRANGER) == whatsapp.say("hi", number="556") == 200
        assert whatsapp.notify(statuses=[{"id": "wamid.1", "status": "read"}]) == 200
        assert whatsapp.notify(messages=[whatsapp.message("reaction", {"emoji": "👍"})]) == 200
        assert whatsapp.notify(messages=[{"from": ALICE}]) == 400
    assert inbox.empty()


def test_a_message_is_acknowledged_once_stored_and_keeps_its_id_when_posted_again(whatsapp, channel):
    messages = [whatsapp.message("text", {"body": "again"})]
    with listening(channel, failures=1) as inbox:
        assert [whatsapp.notify(messages=messages) for _ in range(3)] == [500, 200, 200]
    assert inbox.next().id == inbox.next().id


@pytest.mark.parametrize(
    ("labels", "kinds"),
    [
        (["Yes", "No"], ["button"]),
        (["Yes", "No, " + "never " * 9], ["list"]),
        (list("abcdefghijk"), ["list", "button"]),
    ],
)
def test_buttons_become_a_list_where_they_do_not_fit(whatsapp, channel, labels, kinds):
    ids = channel.send(ALICE, "Well? " * 300, buttons=[Button(label, f"v{n}") for n, label in enumerate(labels)])
    last = whatsapp.sent[-1]
    with listening(channel) as inbox:
        whatsapp.press(last, choices(last)[0]["title"], STRANGER)
        whatsapp.press(last, choices(last)[-1]["title"])
        press = inbox.next()
    assert [each["interactive"]["type"] for each in whatsapp.sent[1:]] == kinds
    assert (press.button, press.message) == (f"v{len(labels) - 1}", ids[-1])


def test_files_go_both_ways(whatsapp, channel):
    photo = {"id": whatsapp.new_file(b"picture"), "mime_type": "image/jpeg", "caption": "look"}
    with listening(channel) as inbox:
        whatsapp.notify(messages=[whatsapp.message("image", photo)])
        incoming = inbox.next()
    (file,) = incoming.attachments
    assert (incoming.text, file[:2], channel.download(file)) == ("look", ("photo", "photo.jpg"), b"picture")
    channel.send_image(ALICE, b"\x89PNG\r\n\x00\xff", "a chart")
    assert whatsapp.files[whatsapp.sent[0]["image"]["id"]] == b"\x89PNG\r\n\x00\xff"


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["**b** " * 400, "```\n", "\n", "😀" * 900, "[a](https://a.example/) " * 90])))
def test_any_markdown_fits_with_its_marks(pieces):
    bodies = [each["text"]["body"] for each in messages_for("".join(pieces), ())]
    assert all(0 < len(body) <= 4096 and not body.endswith("…") for body in bodies)


def test_a_rate_limit_is_sat_out_and_a_bad_token_explained(whatsapp, channel, monkeypatch):
    waits = []
    monkeypatch.setattr("infer.host.channels.whatsapp.graph.sleep", waits.append)
    whatsapp.faults = [error(131056, "Pair rate limit hit"), error(130429, "Rate limit hit")]
    channel.send(ALICE, "patient")
    assert (whatsapp.texts(), waits) == (["patient"], [1, 4])
    whatsapp.faults = [error(190, f"Malformed access token {TOKEN}", 401)]
    with pytest.raises(InferError, match=r"Malformed access token …\. Check channels.whatsapp.access_token"):
        channel.send(ALICE, "hi")


def test_it_does_not_open_without_the_app_secret_or_listen_on_a_taken_port(whatsapp, infer):
    with pytest.raises(InferError, match="app_secret is not set"), opened(infer, whatsapp.settings(app_secret="")):
        pass
    taken = whatsapp.settings(listen=whatsapp.url.removeprefix("http://"))
    with (
        opened(infer, taken) as channels,
        pytest.raises(InferError, match="Cannot listen"),
        listening(channels["whatsapp"]),
    ):
        pass
