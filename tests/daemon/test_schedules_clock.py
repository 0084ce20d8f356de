import os
from datetime import datetime
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.core.errors import UsageError
from infer.fronts.daemon.schedules import Clock
from infer.fronts.daemon.unattended import unless_overlapping
from infer.fronts.daemon.work import Job
from infer.host.schedules.timing import recurrences, seconds_in
from infer.host.settings.load import load
from support.channels import Notebook
from support.command import write


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.fixture
def daemon(home, workspace):
    jobs = []
    settings = load(workspace, {"HOME": str(home)})
    return SimpleNamespace(settings=settings, notes=Notebook(), jobs=jobs, submit=jobs.append)


@pytest.fixture
def save(home):
    def save(text, when, zone="America/New_York", name="job"):
        file = write(home / f".infer/schedules/{name}.yaml", f"prompt: hi\ntimezone: {zone}\n{text}\n")
        os.utime(file, (at(when), at(when)))

    return save


def fired(daemon, start, end, *, restarting=False):
    clock = Clock(daemon)
    for now in range(int(at(start)), int(at(end)) + 1, 600):
        (Clock(daemon) if restarting else clock).tick(now)
    return [job.payload["due"] for job in daemon.jobs]


@pytest.mark.parametrize("restarting", [False, True])
@pytest.mark.parametrize(
    ("cron", "start", "end", "expected"),
    [
        ("30 2 * * *", "2027-03-14T00:00-05", "2027-03-15T04:00-04", ["2027-03-14T03:00-04", "2027-03-15T02:30-04"]),
        ("30 1 * * *", "2027-11-07T00:00-04", "2027-11-08T04:00-05", ["2027-11-07T01:30-04", "2027-11-08T01:30-05"]),
    ],
)
def test_a_daily_job_runs_once_a_day_across_clock_changes(daemon, save, restarting, cron, start, end, expected):
    save(f"cron_expression: {cron}", start)
    assert fired(daemon, start, end, restarting=restarting) == list(map(at, expected))


def test_a_job_made_in_the_repeated_hour_does_not_fire_for_its_first_pass(daemon, save):
    save("cron_expression: 30 1 * * *", "2027-11-07T01:10-05")
    assert fired(daemon, "2027-11-07T01:10-05", "2027-11-07T05:00-05") == []


@pytest.mark.parametrize("back", ["2027-06-01T08:31-04", "2027-09-01T12:00-04"])
def test_what_was_missed_is_caught_up_once(daemon, save, back):
    save("cron_expression: 30 8 * * *", "2027-06-01T08:00-04")
    Clock(daemon).tick(at("2027-06-01T08:29-04"))
    for second in range(3):
        Clock(daemon).tick(at(back) + second)
    assert len(daemon.jobs) == 1


def test_a_restart_waits_for_the_hour_in_the_jobs_own_zone(daemon, save):
    save("cron_expression: 0 21 * * *", "2027-06-01T10:00-03", "America/Sao_Paulo")
    assert fired(daemon, "2027-06-01T19:00-03", "2027-06-01T20:50-03") == []
    assert fired(daemon, "2027-06-01T21:00-03", "2027-06-01T23:00-03") == [at("2027-06-01T21:00-03")]


def test_daemons_that_race_submit_the_same_job(daemon, save):
    save("cron_expression: '@every 1h'", "2027-06-01T08:00Z")
    Clock(daemon).tick(at("2027-06-01T11:10Z"))
    daemon.notes.clear()
    Clock(daemon).tick(at("2027-06-01T11:10:02Z"))
    assert daemon.jobs[0].id == daemon.jobs[1].id


def test_an_edit_is_noticed_and_does_not_fire_for_the_past(daemon, save):
    clock = Clock(daemon)
    save("cron_expression: '@yearly'", "2027-06-01T07:00-04")
    clock.tick(at("2027-06-01T07:00-04"))
    save("cron_expression: 0 8,10 * * *", "2027-06-01T09:00-04")
    clock.tick(at("2027-06-01T09:00-04"))
    assert not daemon.jobs
    clock.tick(at("2027-06-01T10:00-04"))
    assert len(daemon.jobs) == 1


@pytest.mark.parametrize("time", ["2027-06-01T18:00", "2027-06-01 18:00:00", "2027-06-02T00:00:00+02:00"])
def test_a_single_time_is_local_unless_it_has_an_offset(daemon, save, time):
    save(f"at: {time}", "2027-06-01T12:00-04")
    assert fired(daemon, "2027-06-01T12:00-04", "2027-06-02T19:00-04") == [at("2027-06-01T18:00-04")]


def test_a_broken_file_costs_one_line_and_not_the_others(daemon, save, caplog):
    start = "2027-06-01T00:00-04"
    broken = ["cron_expression: [", "cron_expression: 61 * * * *", "at: soon", "", "at: 2030-01-01\ntools: ['*']"]
    for number, text in enumerate(broken):
        save(text, start, name=f"broken{number}")
    save("cron_expression: '@hourly'\nenabled: false", start, name="off")
    save("cron_expression: '@hourly'", start)
    assert len(fired(daemon, start, "2027-06-01T02:00-04")) == 2
    assert caplog.messages == ["Schedule ignored"] * len(broken)


def test_a_job_that_came_due_during_the_last_run_is_dropped(daemon):
    job = Job("schedule", "id", "lane", {"submitted": 1})
    assert [unless_overlapping(daemon, job, lambda: "ran") for _ in range(2)] == ["ran", None]


@given(st.integers(1, 10**6), st.floats(0, 10**8))
def test_every_names_the_first_step_after_any_moment(step, later):
    since = 1.8e9 + 0.123
    assert 0 < next(recurrences(f"@every {step}s", None, since, since + later)) - (since + later) <= step + 1e-5


def test_durations_are_written_as_in_go():
    assert [seconds_in(text, "x") for text in ("0", "30s", "1h30m", "1.5h", "500ms")] == [0, 30, 5400, 5400, 0.5]
    for text in ("", "5", "-1h", "1 hour"):
        with pytest.raises(UsageError, match="x needs a duration"):
            seconds_in(text, "x")
