"""The contact tools against Radicale, and cards with the habits of Outlook, Google and Apple."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.kits.contacts.card import Card
from infer.kits.contacts.person import change, details, matches
from support.model import Http, call


def vcard(version, lines):
    return f"BEGIN:VCARD\nVERSION:{version}\n{lines}\nEND:VCARD\n".replace("\n", "\r\n")


APPLE = vcard(
    "3.0",
    """UID:apple
N:Dvořák;Jiří;;Dr.;
FN:Dr. Jiří Dvořák
ORG:Acme\\, Inc.;Sales
item1.EMAIL;type=INTERNET;type=pref:jiri@example.org
item1.X-ABLabel:_$!<Other>!$_
TEL;type=CELL;type=VOICE:+420 601 123 456
item2.TEL:(020) 7946-0018
item2.X-ABLabel:Boat
PHOTO;ENCODING=b;TYPE=JPEG:AAAA
 BBBB""",
)
OUTLOOK = vcard(
    "2.1",
    """N;CHARSET=Windows-1252;ENCODING=QUOTED-PRINTABLE:M=FCller;J=F6rg
TEL;WORK;VOICE:+49 (0)30 5550123
NOTE;ENCODING=QUOTED-PRINTABLE:One=0D=0A=
Two
PHOTO;TYPE=JPEG;ENCODING=BASE64:
 AAAA

not a property
X-MS-OL-DESIGN;CHARSET=utf-8:<card xmlns="x"/>""",
)
GOOGLE = vcard("4.0", 'FN:Łucja\nTEL;VALUE=uri;TYPE="voice,home":tel:+1-202-555-0100;ext=5\nURL:http\\://example.org')


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (APPLE, ["Acme, Inc., Sales", "Email (Other): jiri@", "Phone (cell): +420", "Phone (Boat): (020)"]),
        (OUTLOOK, ["Name: Jörg Müller", "Phone (work): +49", "Note: One\n  Two"]),
        (GOOGLE, ["Phone (home): +1-202-555-0100", "URL: http://example.org"]),
    ],
)
def test_a_card_is_read_and_a_change_leaves_its_other_lines_alone(text, facts):
    card = Card(text)
    assert [fact for fact in facts if fact not in details(card)] == []
    assert "AAAA" not in details(card)
    change(card, {"email": "new@example.org"}, add=True)
    assert str(card).replace("EMAIL:new@example.org\r\n", "") == text


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        (APPLE, ["DVORAK jiri", "acme", "601123456", "00420601123456", "123-456", "+44 20 7946 0018"]),
        (OUTLOOK, ["muller", "030 5550123", "+49305550123"]),
        (GOOGLE, ["lucja", "(202) 555 0100"]),
    ],
)
def test_search_ignores_case_accents_and_phone_formats(text, queries):
    assert [query for query in queries if not matches(Card(text), query)] == []
    assert not any(matches(Card(text), query) for query in ("AAAA", "room 601", "+421 601 123 456"))


@given(st.text("aé東 ,;:=\\nN\n", max_size=120).map(str.strip).filter(bool), st.sampled_from([APPLE, GOOGLE]))
def test_text_stays_text(note, text):
    change(card := Card(text), {"note": note})
    assert [line.parts for line in Card(str(card)).all("NOTE")] == [(note,)]


def test_an_old_card_gets_its_own_encoding():
    change(card := Card(OUTLOOK), {"note": (note := "Grüße; a, b\nEND:VCARD " * 5 + ".")})
    assert Card(str(card)).all("NOTE")[0].text == note


def test_a_contact_is_created_found_read_and_deleted(account):
    path = account.run("contacts_create", address_book="friends", name="Zoë Ng", phone="555 0100").split()[-1]
    assert "N:Ng;Zoë;;;" in account.stored(path)
    assert f"- Zoë Ng; Phone: 555 0100; Path: {path}" in account.run("contacts_search", query="zoe")
    assert "Name: Zoë Ng" in account.run("contacts_get", path=path)
    account.run("contacts_delete", path=path)
    assert "No contact" in account.run("contacts_search", query="zoe")


def test_an_update_keeps_other_numbers_labels_and_the_photo(account):
    path = account.put("a.vcf", APPLE)
    fields = {"name": "Dr. Jiří Novák", "email": "j@example.org", "phone": "777 000 111", "organization": "Zeta"}
    told = account.run("contacts_update", path=path, **fields)
    assert all(
        fact in told for fact in ("(Other): j@example.org", "+420 601", "(Boat): (020)", "777 000", "Zeta, Sales")
    )
    told = account.run("contacts_update", path=path, phone="555 0199", remove=["02079460018", "organization"])
    assert "(Boat): 555 0199" in told
    assert "Zeta" not in told
    assert {"N:Novák;Jiří;;Dr.;", "PHOTO;ENCODING=b;TYPE=JPEG:AAAABBBB"} <= set(account.stored(path))


def test_a_change_made_since_the_search_is_kept(account, infer, model):
    path = account.put("a.vcf", APPLE)

    def meanwhile(_request):
        account.put("a.vcf", APPLE.replace("Sales", "Legal"))
        return call("contacts_update", path=path, note="Mine")

    model.play(call("contacts_search", query="jiri"), meanwhile, call("contacts_delete", path=path))
    infer("Go")
    assert ["changed since you read it" in each for each in model.results] == [False, True, True]
    assert not any("Mine" in line for line in account.stored(path))


def test_a_broken_card_does_not_spoil_a_search(account, model, monkeypatch):
    """Radicale serves no broken cards, so this server is scripted."""
    cards = {"cut": "BEGIN:VCARD\nFN:Ji\x0bri", "whole": APPLE}
    answers = [f"<href>/b/{name}</href><address-data><![CDATA[{text}]]></address-data>" for name, text in cards.items()]
    answers.append("<href>/b/</href><resourcetype><addressbook/></resourcetype>")
    body = f"<multistatus>{''.join(f'<response>{each}</response>' for each in answers)}</multistatus>"
    for method in ("do_PROPFIND", "do_REPORT"):
        response = Http(body, 207, {"Connection": "close"})
        monkeypatch.setattr(model.RequestHandlerClass, method, lambda self, r=response: self.answer(r), raising=False)
    account.configure(server=model.url)
    told = account.run("contacts_search", query="jiri")
    assert "Dvořák" in told
    assert "Left out: /b/cut" in told
