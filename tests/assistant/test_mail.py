"""The mail tools against a real Dovecot."""

import re
import signal
from base64 import encodebytes

import pytest

from support.command import wait_until
from support.dovecot import SENT, letter
from support.mail import answers, sign_in
from support.model import call


def listing(**filters):
    return call("imap_list_messages", **filters)


def uids(text):
    return [int(uid) for uid in re.findall(r"(?m)^UID: (\d+)", text)]


def test_listing_and_reading_use_one_login_and_leave_mail_unread(infer, model, inbox, dovecot):
    for number in range(1, 61):
        inbox.deliver(letter(subject=f"Number {number}", date="Mon, 1 Jul 2024 10:00:00 -0400"))
    steps = listing(), listing(limit=99), call("imap_read_message", uid=7), call("imap_list_mailboxes")
    latest, most, read, folders = answers(infer, model, *steps)
    assert uids(latest) == list(range(60, 40, -1))
    assert len(uids(most)) == 50
    assert "UID: 7 (unread)\nDate: 2024-07-01T16:00:00+02:00\nFrom: Ann <ann@example.com>" in read
    assert read.endswith("Subject: Number 7\n\nHow are you?")
    assert set(folders.split("\n")) == {"INBOX", f"{SENT} (sent)"}
    assert (inbox.seen, wait_until(lambda: dovecot.logins(inbox))) == (0, 1)


def test_every_filter_must_match(infer, model, inbox):
    inbox.deliver(letter(subject="Old"), hours_ago=5)
    inbox.deliver(letter("bob@example.com", "Žluťoučký kůň", "a pear", to="ann@example.com"), seen=True)
    inbox.deliver(letter("eve@example.com", 'Say "hi" \\ (now)', "an apple"))
    expected = [
        ({"since_hours": 2}, [3, 2]),
        ({"unseen": True}, [3, 1]),
        ({"from": "ann", "since_hours": 1e30}, [1]),
        ({"participant": "ann@"}, [2, 1]),
        ({"subject": "kůň", "body": "pear", "to": "ann"}, [2]),
        ({"subject": '"hi" \\ ('}, [3]),
        ({"text": "apple", "from": ""}, [3]),
        ({"subject": 'x"\r\nA1 DELETE INBOX\r\n\0'}, []),
    ]
    found = answers(infer, model, *(listing(**filters) for filters, _ in expected))
    assert list(map(uids, found)) == [wanted for _, wanted in expected]
    assert found[-1] == "No messages match."


def test_folder_names_stay_text_and_mistakes_get_a_remedy(infer, model, inbox):
    inbox.deliver(letter(), odd := 'Účty & "daně"')
    steps = listing(mailbox=odd), listing(), listing(mailbox="x\r\nA1 LOGOUT"), call("imap_read_message", uid=9)
    found, empty, no_folder, no_message, folders = answers(infer, model, *steps, call("imap_list_mailboxes"))
    assert (uids(found), empty) == ([1], "No messages match.")
    assert "There is no folder" in no_folder
    assert "There is no message 9 in INBOX" in no_message
    assert odd in folders.split("\n")


def test_a_30_mb_message_is_named_and_read_in_parts(infer, model, inbox):
    inbox.deliver(
        b"Subject: Big\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\n0123456789\n"
        b"--b\nContent-Type: video/mp4; name=a.mp4\nContent-Transfer-Encoding: base64\n\n%b--b--\n"
        % encodebytes(bytes(23_000_000))
    )
    steps = [
        call("imap_read_message", uid=1, **more) for more in ({"max_length": 55, "no_headers": True}, {"attachment": 1})
    ]
    start, video = answers(infer, model, *steps)
    assert "Attachment 1: a.mp4 (video/mp4, 23,000,000 bytes)" in start
    assert "read with offset 55" in start
    assert "Subject" not in start
    assert "cannot be read" in video


def test_summaries_come_from_a_model_without_tools(infer, model, inbox):
    inbox.deliver(letter(subject="Lunch?", body="Is noon good?"), seen=True, hours_ago=48)
    inbox.deliver(letter("me@example.com", body="Noon suits me.", to="ann@example.com"), SENT, hours_ago=47)
    inbox.deliver(letter(body="Which place?"))
    summarise, digest = (
        call("imap_summarize_message", uid=2, prompt="Find the question."),
        call("imap_digest_message", uid=2),
    )
    summary, verdict = answers(infer, model, summarise, "Ann asks where.", digest, "**Needs reply**\nAnn waits.")
    assert summary.endswith("Ann asks where.")
    assert verdict.endswith("Category: needs-reply\nAnn waits.")
    first, second = model.requests[1], model.requests[3]
    assert first.tool_names == second.tool_names == []
    assert "Find the question." in first.messages[0]["content"]
    assert re.search("(?s)Is noon good.*Noon suits me.*# New mail.*Which place", second.messages[1]["content"])


def test_starttls_works(infer, model, inbox, dovecot):
    sign_in(infer, inbox.details | {"server": f"127.0.0.1:{dovecot.starttls_port}", "starttls": True})
    assert answers(infer, model, listing()) == ["No messages match."]


@pytest.mark.parametrize(
    ("changes", "env", "error"),
    [
        ({"password": "wrong-horse"}, {}, "refused the login"),
        ({"password": "špatný-horse\r\nA1 NOOP"}, {}, "refused the login"),
        ({"password": ""}, {}, "needs a username and a password"),
        ({}, {"SSL_CERT_FILE": None}, "is not trusted"),
        ({"server": "127.0.0.1:{starttls_port}", "starttls": True}, {"SSL_CERT_FILE": None}, "is not trusted"),
        ({"server": "127.0.0.1:{starttls_port}"}, {}, "There is no TLS"),
        ({}, {"SSL_CERT_FILE": "missing.pem"}, "SSL_CERT_FILE does not name"),
        ({"server": "127.0.0.1:many"}, {}, "imap.server"),
        ({"enabled": False}, {}, "switched off"),
    ],
)
def test_a_bad_account_gets_one_line_and_no_login(infer, inbox, dovecot, changes, env, error):
    details = inbox.details | changes
    sign_in(infer, details | {"server": details["server"].format(**vars(dovecot))})
    (line,) = infer("mail", env=env, status=1).stderr.splitlines()
    assert error in line
    assert "horse" not in line
    assert not dovecot.logins(inbox)


def test_a_server_that_dies_in_mid_call_fails_that_call_alone(infer, model, inbox, relay):
    inbox.deliver(letter())
    relay.fails_at, relay.recovers = b"Subject: Hello", True
    failed, next_one = answers(infer, model, listing(), listing())
    assert "The connection to the mail server" in failed
    assert uids(next_one) == [1]


def test_a_kept_connection_that_was_dropped_is_opened_again(infer, model, inbox, relay):
    inbox.deliver(letter())
    relay.fails_at, relay.recovers = b"READ-ONLY", True
    assert uids(answers(infer, model, call("imap_list_mailboxes"), listing())[1]) == [1]


def test_a_silent_server_times_out(infer, relay):
    relay.fails_at, relay.stalls = b"Search completed", True
    assert "mail.timeout" in infer("mail", env={"INFER_MAIL_TIMEOUT": "0.5"}, status=1).stderr


@pytest.mark.parametrize("answer", [b"Logged in", b"Search completed"])
def test_ctrl_c_ends_a_wait_for_the_server(infer, model, relay, answer):
    relay.fails_at, relay.stalls = answer, True
    model.play(listing(unseen=True))
    with infer.start("check my mail") as process:
        assert relay.failed.wait(15)
        process.send_signal(signal.SIGINT)
        assert process.wait(15) == 130


def test_a_user_without_the_account_neither_sees_nor_can_call_the_tools(infer, model, inbox, dovecot):
    infer.configure({"alice": {"imap": inbox.details}, "bob": {}}, "users.yaml")
    model.play(listing())
    infer("--user", "bob", "check my mail", env={"INFER_TOOLS_IMAP_LIST_MESSAGES_ENABLED": "true"})
    assert b"imap_" not in model.requests[0].raw
    assert "no imap account" in infer("mail", "--user", "bob", status=1).stderr
    assert not dovecot.logins(inbox)


@pytest.mark.parametrize("command", [["mail"], ["tools", "execute", "imap_list_mailboxes"]])
def test_among_several_users_the_error_says_whom_to_name(infer, inbox, command):
    infer.configure({"alice": {"imap": inbox.details}, "bob": {}}, "users.yaml")
    assert "Name a user with --user: alice, bob." in infer(*command, status=1).stderr
