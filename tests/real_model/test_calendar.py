"""The default model reads a calendar."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from support.radicale import ZONE, ics

pytestmark = [pytest.mark.xdist_group("local"), pytest.mark.timeout(1800)]


def test_it_says_what_is_on_tomorrow(infer, local_model, account):
    for days, summary in ((1, "Dentist"), (9, "Opera")):
        day = datetime.now(ZoneInfo(ZONE)) + timedelta(days=days)
        account.put(f"{summary}.ics", ics(f"SUMMARY:{summary}\nDTSTART:{day:%Y%m%d}T140000\nDURATION:PT1H"))
    account.configure(writable=False)
    done = infer("-n", 4, "what is on my calendar tomorrow", env={"INFER_AGENT_MAX_TOKENS": "150"}, timeout=1500)
    assert "dentist" in done.stdout.lower()
    assert "opera" not in done.stdout.lower()
