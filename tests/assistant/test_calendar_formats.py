"""Calendar files with the habits of Outlook, Google and Apple."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from infer.core.errors import ToolError
from infer.kits.calendar import series
from infer.kits.calendar.editing import Draft
from infer.kits.calendar.wording import headline
from support.radicale import ZONE, ics

NOW = datetime(2030, 3, 1, tzinfo=ZoneInfo(ZONE))


def listed(text):
    calendar = series.parse(text)
    found = (series.occurrences(calendar, each, NOW, NOW.replace(month=5)) for each in series.series_in(calendar))
    return [headline(event, NOW) for events in found for event in sorted(events, key=lambda e: str(e.start))]


def custom_zone(offset):
    rule = f"BEGIN:STANDARD\nDTSTART:16010101T000000\nTZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}\nEND:STANDARD"
    return f"BEGIN:VTIMEZONE\nTZID:Customized Time Zone\n{rule}\nEND:VTIMEZONE\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(
            ics('SUMMARY;LANGUAGE=en-us:Pla\n\tn\nDTSTART;TZID="Pacific Standard Time":20300320T090000'),
            ["Wednesday 2030-03-20T17:00:00+01:00 to 2030-03-20T17:00:00+01:00: Plan"],
            id="Outlook: a Windows zone, and a fold with a tab",
        ),
        pytest.param(
            ics("DTSTART:20300325T080000Z\nRRULE:FREQ=WEEKLY;COUNT=2", head="X-WR-TIMEZONE:Europe/Prague\n"),
            ["2030-03-25T09:00:00+01:00", "2030-04-01T09:00:00+02:00"],
            id="Google: UTC times and a zone for the file",
        ),
        pytest.param(
            ics(
                "DTSTART:20300304T080000Z\nRRULE:FREQ=DAILY;COUNT=2\nRDATE:20300410T080000Z",
                "DTSTART:20300305T080000Z\nRECURRENCE-ID:20300305T080000Z\nSTATUS:CANCELLED",
            ),
            ["2030-03-04T09", "2030-04-10T10"],
            id="Google: a cancelled occurrence",
        ),
        pytest.param(
            ics("DTSTART;VALUE=DATE:16040309\nRRULE:FREQ=YEARLY\nSUMMARY:Jo"),
            ["Saturday 2030-03-09, all day: Jo"],
            id="Apple: a birthday without a year",
        ),
        pytest.param(ics("DTSTART:20300302T003000"), ["tomorrow, Saturday 2030-03-02T00:30:00+01:00"], id="floating"),
        pytest.param(ics("DTSTART:20300304T080000Z", "DTSTART:20300305T080000Z"), ["03-04", "03-05"], id="one UID"),
    ],
)
def test_times_are_read_as_meant(text, expected):
    assert all(part in line for part, line in zip(expected, listed(text), strict=True))


def test_outlook_gives_different_zones_one_name():
    event = "DTSTART;TZID=Customized Time Zone:20300304T120000"
    assert "T10:00" in listed(ics(event, head=custom_zone("+0300")))[0]
    assert "T18:00" in listed(ics(event, head=custom_zone("-0500")))[0]


def test_an_occurrence_in_a_custom_zone_keeps_that_zone():
    event = "DTSTART;TZID=Customized Time Zone:20300304T120000\nRRULE:FREQ=DAILY;COUNT=3"
    draft = Draft(series.parse(ics(event, head=custom_zone("+0400"))), NOW)
    draft.change("2030-03-05", "2030-03-05T11:00", "", {}, ())
    draft.drop("2030-03-06")
    assert [line.split()[1][5:16] for line in listed(str(draft))] == ["03-04T09:00", "03-05T11:00"]
    assert "Customized Time Zone:20300305T140000" in str(draft).replace('"', "")


@pytest.mark.parametrize("rule", ["FREQ=SECONDLY", "FREQ=SECONDLY;BYSETPOS=2"])
def test_a_rule_cannot_run_away(rule):
    with pytest.raises(ToolError, match="too often"):
        listed(ics(f"DTSTART:20000101T000000Z\nRRULE:{rule}"))


@pytest.mark.parametrize(
    ("before", "start", "after"),
    [
        ("DTSTART:20300304T090000\nDTEND:20300304T100000", "2030-03-05T09:00Z", "DTEND:20300305T110000"),
        ("DTSTART;VALUE=DATE:20300304\nDTEND;VALUE=DATE:20300306", "2030-03-30", "DTEND;VALUE=DATE:20300401"),
        ("DTSTART:20300304T090000Z\nDTEND:20300304T100000Z", "2030-03-30", "DTEND;VALUE=DATE:20300331"),
        (
            "DTSTART;TZID=Europe/Prague:20300304T090000\nDURATION:PT2H",
            "2030-03-31T01:00",
            "DTEND;TZID=Europe/Prague:20300331T040000",
        ),
        (
            "DTSTART;TZID=Pacific Standard Time:20300304T090000\nDURATION:PT1H",
            "2030-03-05T18:00",
            "DTEND;TZID=Pacific Standard Time:20300305T100000",
        ),
    ],
)
def test_a_move_keeps_the_length_and_the_kind_of_time(before, start, after):
    draft = Draft(series.parse(ics(before)), NOW)
    draft.change("", start, "", {}, ())
    assert after in str(draft).replace('"', "").split("\r\n")
