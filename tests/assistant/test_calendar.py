"""The calendar tools, against Radicale."""

import pytest

from support.command import read_jsonl
from support.model import Http, Reply, call
from support.radicale import ics
from support.relay import Relay

DENTIST = "SUMMARY:Dentist\nDTSTART:20300304T090000Z\nDTEND:20300304T093000Z"
STANDUP = """SUMMARY:Standup
DTSTART;TZID=America/New_York:20300304T090000
DURATION:PT30M
RRULE:FREQ=WEEKLY;BYDAY=MO;UNTIL=20300401T130000Z
EXDATE;TZID=America/New_York:20300318T090000
ATTENDEE;CN="Doe, Jo";PARTSTAT=ACCEPTED:mailto:jo@example.org
X-APPLE-TRAVEL-ADVISORY-BEHAVIOR:AUTOMATIC
BEGIN:VALARM
ACTION:DISPLAY
DESCRIPTION:Soon
TRIGGER:-PT10M
END:VALARM"""
SPRING = {"start_date": "2030-03-01", "end_date": "2030-04-30"}


def starts(listing):
    return [line.split()[2][5:16] for line in listing.splitlines() if line.startswith("- ")]


def play(infer, model, *steps, status=0, flags=()):
    """Several calls in one run, which is quicker than a run for each."""
    model.play(*steps)
    infer(*flags, "Go", status=status)
    return model.results


def test_an_event_is_created_found_read_and_deleted(account):
    assert f"Work (/{account.name}/work/)" in account.run("cal_list")
    note = "a, b; c\\d\r\nEND:VEVENT\rATTENDEE:mailto:x@example.org"
    fields = {"summary": "Čaj", "start": "2030-07-01T14:00", "end": "2030-07-01T13:00:00Z", "description": note}
    path = account.run("cal_create_event", calendar="work", **fields).split()[-1]
    stored = account.stored(path)
    assert {"DTSTART;TZID=Europe/Prague:20300701T140000", "BEGIN:VTIMEZONE"} <= set(stored)
    assert r"DESCRIPTION:a\, b\; c\\d\nEND:VEVENT\nATTENDEE:mailto:x@example.org" in stored
    listing = account.run("cal_events", start_date="2030-07-01", end_date="2030-07-01", search="CAJ")
    assert f"Monday 2030-07-01T14:00:00+02:00 to 2030-07-01T15:00:00+02:00: Čaj (Work, path {path})" in listing
    assert "Deleted" in account.run("cal_delete_event", path=path)
    assert "nothing at" in account.run("cal_event", path=path, status=1)


def test_all_day_events_end_before_their_end_date(account, infer, model):
    trip, *_, after = play(
        infer,
        model,
        call("cal_create_event", calendar="Work", summary="Trip", start="2030-03-04", end="2030-03-06"),
        call("cal_create_event", calendar="Work", summary="Rest", start="2030-03-06", end="2030-03-06"),
        call("cal_events", start_date="2030-03-06", end_date="2030-03-06"),
    )
    assert "Monday 2030-03-04 through Tuesday 2030-03-05, all day (the exclusive end is 2030-03-06)" in trip
    assert "Wednesday 2030-03-06, all day: Rest" in after
    assert "Trip" not in after


def test_one_occurrence_and_then_the_series_move_and_keep_the_rest(account, infer, model):
    path, listing = account.put("stand up@ž.ics", ics(STANDUP)), call("cal_events", **SPRING)
    results = play(
        infer,
        model,
        listing,
        call("cal_update_event", path=path, occurrence="2030-03-11", start="2030-03-12T16:00"),
        call("cal_update_event", path=path, occurrence="2030-03-25T14:00:00+01:00", summary="Retro"),
        call("cal_update_event", path=path, start="2030-03-04T17:00", location="Roof", summary=""),
        listing,
        call("cal_delete_event", path=path, occurrence="2030-03-12"),
        call("cal_update_event", path=path, start="2030-03-25T10:00"),
        listing,
    )
    assert starts(results[0]) == ["03-04T15:00", "03-11T14:00", "03-25T14:00", "04-01T15:00"]
    assert starts(results[4]) == ["03-04T17:00", "03-12T16:00", "03-25T16:00", "04-01T17:00"]
    assert "to 2030-03-25T16:30:00+01:00: Retro" in results[4]
    assert "Give `occurrence`" in results[6]
    assert starts(results[7]) == ["03-04T17:00", "03-25T16:00", "04-01T17:00"]
    stored = account.stored(path)
    assert "DTSTART;TZID=America/New_York:20300304T110000" in stored
    assert all(stored.count(line) == 2 for line in STANDUP.split("\n")[5:])


@pytest.mark.parametrize("tool", [("cal_update_event", {"summary": "Mine"}), ("cal_delete_event", {})])
def test_a_change_made_since_the_read_is_kept_even_in_a_later_run(account, infer, model, tool):
    path, session = account.put("a.ics", ics(f"UID:a\n{DENTIST}")), ("-S", "log.jsonl")
    play(infer, model, call("cal_events", **SPRING), flags=session)
    account.put("a.ics", ics(f"UID:a\n{DENTIST}\nLOCATION:Theirs"))
    write = call(tool[0], path=path, **tool[1])
    _, refused, read, done = play(infer, model, write, call("cal_event", path=path), write, flags=session)
    assert "changed since you read it" in refused
    assert "Summary: Dentist" in read
    assert done.startswith(("Updated", "Deleted"))


def test_after_an_invitation_a_change_needs_a_grant(account, infer, model):
    path = account.put("a.ics", ics(f"{DENTIST}\nORGANIZER:mailto:stranger@example.org"))
    steps = call("cal_events", **SPRING), call("cal_update_event", path=path, start="2030-03-05T08:00")
    play(infer, model, *steps, status=3)
    assert "DTSTART:20300304T090000Z" in account.stored(path)
    play(infer, model, *steps, flags=("--allow-tool", "cal_update_event"))
    assert {"DTSTART:20300305T070000Z", "DTEND:20300305T073000Z"} <= set(account.stored(path))


def test_an_approval_shows_what_would_change(account, infer, model):
    path = account.put("a.ics", ics(DENTIST))
    model.play(call("cal_update_event", path=path, summary="Vet"))
    with infer.on_terminal("--mode", "standard", "Go") as terminal:
        terminal.expect_exact("+Summary: Vet")
    assert "SUMMARY:Dentist" in account.stored(path)


def test_bad_arguments_are_explained(account, infer, model):
    path = account.put("a.ics", ics(DENTIST))
    cases = [
        ("not a date", "cal_events", {"start_date": "03/04/2030"}),
        ("must be after", "cal_events", {"start_date": "2030-03-04", "end_date": "2030-03-01"}),
        ("choose: Work", "cal_events", {"calendar": "Play"}),
        ("before the start", "cal_update_event", {"path": path, "end": "2030-03-04T08:00"}),
        ("both as times", "cal_update_event", {"path": path, "end": "2030-03-05"}),
        ("0 occurrences", "cal_delete_event", {"path": path, "occurrence": "2030-03-05"}),
    ]
    work = f"/{account.name}/work/"
    strays = (work, f"{work}..", f"{work}../friends/a.vcf", "/other/work/a.ics", f"{model.url}{path}")
    cases += [("not in this user's calendar", "cal_delete_event", {"path": stray}) for stray in strays]
    results = play(infer, model, Reply(calls=[case[1:] for case in cases]))
    assert [case for case, result in zip(cases, results, strict=True) if case[0] not in result] == []


def test_without_writable_there_are_only_readers(account, infer, model):
    account.configure(writable=False)
    play(infer, model)
    assert set(model.requests[0].tool_names) == {
        "bash", "cal_list", "cal_events", "cal_event", "contacts_search", "contacts_get"
    }  # fmt: skip


@pytest.mark.parametrize("tool", [("cal_list", {}), ("contacts_search", {"query": "a"})])
def test_a_wrong_password_and_an_untrusted_certificate_are_named(account, tmp_path, tool):
    account.configure(password="wrong")
    assert "refused the login" in account.run(tool[0], status=1, **tool[1])
    with Relay(account.port, authority=tmp_path / "ca.pem") as relay:
        account.configure(server=f"127.0.0.1:{relay.port}")
        assert "SSL_CERT_FILE" in account.run(tool[0], status=1, **tool[1])
        account.infer.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
        account.run(tool[0], **tool[1])


def test_a_server_that_dies_in_a_write_leaves_a_warning(account):
    with Relay(account.port, fails_at=b"201 Created") as relay:
        account.configure(server=f"http://127.0.0.1:{relay.port}/{account.name}/work/")
        told = account.run("cal_create_event", status=1, calendar="", summary="A", start="today", end="today")
    assert "may have been made" in told


def test_the_password_does_not_follow_a_redirect_to_another_origin(account, model, monkeypatch):
    elsewhere = Http("", 301, {"Location": f"http://127.0.0.1:{account.port}/"})
    monkeypatch.setattr(model.RequestHandlerClass, "do_PROPFIND", lambda self: self.answer(elsewhere), raising=False)
    account.configure(server=model.url)
    assert "gets no password" in account.run("cal_list", status=1)


def test_a_source_that_fails_is_named_and_the_rest_given(account, model):
    account.put("a.ics", ics(DENTIST))
    model.pages |= {"/v1/page": Http("<html>Sign in</html>"), "/v1/old": Http("", 302, {"Location": "new"})}
    model.pages["/v1/new"] = Http("\ufeff" + ics("SUMMARY:Holiday\nDTSTART;VALUE=DATE:20300305"))
    feeds = [{"name": name, "url": f"{model.url}/{name}"} for name in ("gone", "page", "old")]
    account.configure(ical_urls=feeds)
    listing = account.run("cal_events", **SPRING)
    assert all(text in listing for text in ("Dentist", "Holiday", "gone. The server answered HTTP 404", "page. It is"))
    account.configure(ical_urls=feeds, password="wrong")
    assert all(text in account.run("cal_events", **SPRING) for text in ("Holiday", "refused the login"))


def test_no_proxy_does_not_let_a_feed_redirect_to_a_private_host(account, infer, model):
    model.pages["/v1/old"] = Http("", 302, {"Location": f"http://a.localhost:{model.server_port}/v1/new"})
    model.pages["/v1/new"] = Http(ics(DENTIST))
    infer.env |= {"http_proxy": "http://127.0.0.1:1", "no_proxy": "a.localhost"}
    account.configure(ical_urls=[{"name": "old", "url": f"{model.url}/old"}])
    assert "Dentist" not in account.run("cal_events", **SPRING)


def test_webcal_is_https_and_needs_no_server(account, infer, model, tmp_path):
    model.pages["/feed"] = Http(ics(DENTIST).replace("\r\n", " \r"))
    infer.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
    with Relay(model.server_port, authority=tmp_path / "ca.pem") as relay:
        account.configure(server="", ical_urls=[{"name": "Club", "url": f"webcal://127.0.0.1:{relay.port}/feed"}])
        (listing,) = play(infer, model, call("cal_events", **SPRING), flags=("-S", "log.jsonl"))
    assert "Dentist (Club)" in listing
    assert any("outside" in entry for entry in read_jsonl(infer.workspace / "log.jsonl"))


def test_occurrences_far_from_their_series_are_found(account):
    old = "DTSTART:20290101T080000Z\nDURATION:PT1H"
    moved = "RECURRENCE-ID:20290102T080000Z\nDTSTART:20300305T080000Z\nDURATION:PT1H"
    account.put("a.ics", ics(f"{old}\nRRULE:FREQ=DAILY;COUNT=2", moved))
    account.put("b.ics", ics(f"{old}\nRDATE:20300306T080000Z"))
    assert starts(account.run("cal_events", **SPRING)) == ["03-05T09:00", "03-06T09:00"]
