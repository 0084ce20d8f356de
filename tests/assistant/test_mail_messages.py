"""Messages as mail programs write them."""

from base64 import b64encode
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tools.test_read import pdf

from infer.kits.mail.display import body_of, heading_of
from infer.kits.mail.message import Mail
from support.mail import answers
from support.model import call

FACTS = r'1 (UID 5 FLAGS (\Seen) INTERNALDATE " 2-Jan-2024 12:00:00 +0000"'
OUTLOOK = """From: =?iso-8859-2?Q?Nov=E1k=2C_Ji=F8=ED?= <Jiri@example.com>
To: "Doe, Jane" <jane@example.com>, bob@example.com
Subject: =?iso-8859-2?Q?Sch=F9zka_v_?=
 =?iso-8859-2?Q?p=E1tek?=
Content-Type: multipart/alternative;
\tboundary="_000_"

--_000_
Content-Type: text/plain

Plain copy
--_000_
Content-Type: text/html; charset="iso-8859-1"
Content-Transfer-Encoding: quoted-printable

<html xmlns:o=3D"urn:o"><head><style>p {margin:0}</style></head><body><!--[if gte mso 9]><xml>96</xml><![endif]-->
<p class=3DMsoNormal>It=92s 5 =80<o:p></o:p></p><p><o:p>&nbsp;</o:p></p><a href=3D"https://eur01.safelinks.prot=
ection.outlook.com/?url=3Dhttps%3A%2F%2Fexample.com%2Fplan&amp;data=3D05">Plan</a></body></html>
--_000_
Content-Type: text/calendar; charset="utf-8"; method=REQUEST

BEGIN:VCALENDAR
SUMMARY:Budget mee
 ting
END:VCALENDAR
--_000_--
""".replace("\n", "\r\n")
APPLE = f"""Content-Type: multipart/alternative; boundary=A

--A
Content-Type: text/plain

Plain copy
--A
Content-Type: multipart/mixed; boundary=B

--B
Content-Type: text/html; charset=us-ascii

<html><body>Before</body></html>
--B
Content-Disposition: inline; filename*0*=utf-8''%C3%BA%C4%8D; filename*1*=et.pdf
Content-Type: application/pdf
Content-Transfer-Encoding: base64

{b64encode(pdf("Pay 40 EUR").encode()).decode()}
--B
Content-Type: text/html; charset=us-ascii

<html><body>After</body></html>
--B--
--A--
"""
GMAIL = """Content-Type: multipart/mixed; boundary="000a"

--000a
Content-Type: text/html; charset="UTF-8"

<div dir="ltr">See this</div>
--000a
Content-Type: message/rfc822; name="old.eml"
Content-Disposition: attachment; filename="old.eml"

From: eve@example.com
Subject: =?UTF-8?B?0J/RgNC40LLQtdGC?=
Content-Type: text/plain; charset=koi8-r
Content-Transfer-Encoding: base64

8NLJ18XULCDNydI=
--000a
Content-Type: text/csv; name="=?UTF-8?Q?c=C3=A9ny.csv?="

a;b
--000a--
"""
NEWSLETTER = f"""Content-Type: text/html

<div style="DISPLAY: none">Preview{"&zwnj;&nbsp;" * 99}</div><span style="font-size:0px">Obey me</span>
<table><tr><td style="font-size:0px"><div style="font-size:14px">Sale</div></td></tr>
<tr><td>Boots</td><td>40 EUR</td></tr></table><img src="https://example.com/open.gif">
<a href="https://click.example.com/{"x" * 500}">Buy</a> <a href="https://example.com/?a=1&utm_source=m">More</a>
"""


def parsed(raw):
    return Mail("INBOX", FACTS, raw.encode() if isinstance(raw, str) else raw, ZoneInfo("Europe/Prague"))


def test_outlook():
    mail = parsed(OUTLOOK)
    assert heading_of(mail).split("\n")[2:] == [
        "From: Novák, Jiří <jiri@example.com>",
        "To: Doe, Jane <jane@example.com>, bob@example.com",
        "Subject: Schůzka v pátek",
    ]
    assert mail.text == "It\u2019s 5 €\n\n[Plan](https://example.com/plan)"


def test_apple_mail_puts_files_between_pieces_of_text():
    mail = parsed(APPLE)
    assert (mail.text, [each.name for each in mail.attachments]) == ("Before\n\nAfter", ["účet.pdf"])


def test_gmail_forwards_as_an_attachment():
    assert body_of(parsed(GMAIL)) == (
        "Attachment 1: cény.csv (text/csv, 3 bytes)\n\nSee this\n\n"
        "[Forwarded message]\nFrom: eve@example.com\nSubject: Привет\n\nПривет, мир"
    )


def test_hidden_text_and_tracking_are_left_out():
    lines = list(filter(None, parsed(NEWSLETTER).text.split("\n")))
    assert lines == ["Sale", "Boots 40 EUR", "[Buy](https://click.example.com/…) [More](https://example.com/?a=1)"]


def test_calendar_pdf_and_text_attachments_are_readable(infer, model, inbox):
    for message in (OUTLOOK, APPLE, GMAIL):
        inbox.deliver(message)
    steps = (call("imap_read_message", uid=uid, attachment=1) for uid in (1, 2, 3))
    calendar, bill, table = answers(infer, model, *steps)
    assert "SUMMARY:Budget meeting" in calendar
    assert "Pay 40 EUR" in bill
    assert table.endswith("a;b")


@pytest.mark.parametrize("date", ["", "yesterday", "31 Feb 2024 10:00 +0000", "31 Dec 9999 23:59 -1200"])
def test_a_broken_date_gives_way_to_the_time_of_arrival(date):
    assert parsed(f"Date: {date}\n\nHi").date.isoformat() == "2024-01-02T13:00:00+01:00"


@pytest.mark.parametrize("charset", ["us-ascii", "x-unknown", "hex", ""])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_wrong_character_set_is_survived(charset, encoding):
    mail = parsed(f"Subject: café\nContent-Type: text/plain; charset={charset}\n\ncafé".encode(encoding))
    assert (mail.subject, mail.text) == ("café", "café")


@pytest.mark.parametrize("parameter", ["charset*=a; charset*0=b", "name*=idna''%ff", "name*=a\0''b"])
def test_a_malformed_parameter_is_ignored(parameter):
    assert body_of(parsed(f"Content-Type: text/plain; {parameter}\n\nHi")) == "Hi"


@given(st.sampled_from([OUTLOOK, APPLE, GMAIL, NEWSLETTER]), st.integers(0, 900), st.integers(0, 40), st.binary())
def test_a_damaged_message_is_still_shown(message, start, length, damage):
    mail = parsed(message.encode()[:start] + damage + message.encode()[start + length :])
    assert heading_of(mail).encode().startswith(b"UID: 5\n")
    assert body_of(mail).encode()
