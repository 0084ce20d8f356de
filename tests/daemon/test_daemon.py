import json
import signal
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sa

from infer.core.cancel import Cancel
from infer.core.errors import InferError
from infer.fronts.daemon.engine.client import Client
from infer.fronts.daemon.engine.database import Notes
from infer.fronts.daemon.engine.signals import Signals
from infer.fronts.daemon.work import Job
from infer.host.settings.load import load
from support.command import wait_until, write
from support.servers import PASSWORD, free_port

ERRANDS = {"handlers": {"errand": "support.errands"}}
QUICK_TAKEOVER = {"INFER_DAEMON_TAKEOVER_SECONDS": "1"}


class Errands:
    def __init__(self, infer):
        self.client = Client(load(infer.workspace, infer.env, {}))
        self._tracks = write(infer.workspace / "tracks", "")

    @property
    def begun(self):
        return self._tracks.read_text().split()

    def submit(self, name, lane="", **payload):
        self.client.submit(Job("errand", name, lane or name, payload))

    def begin(self, name, lane="", **payload):
        self.submit(name, lane, **payload)
        wait_until(lambda: name in self.begun)

    def result(self, name):
        return self.client.result(name, Cancel())

    def do(self, name, **payload):
        self.submit(name, **payload)
        return self.result(name)

    def close(self):
        self.client.close()


@pytest.fixture
def errands(request, infer):
    if getattr(request, "param", "") == "postgres":
        infer.env["INFER_DAEMON_DATABASE_URL"] = request.getfixturevalue("postgres")
    with closing(Errands(infer)) as errands:
        yield errands


on_both = pytest.mark.parametrize("errands", ["sqlite", "postgres"], indirect=True)
on_postgres = pytest.mark.parametrize("errands", ["postgres"], indirect=True)


@on_both
def test_jobs_run_once_and_in_order_whatever_becomes_of_each(errands, daemons):
    names = [f"job-{n}" for n in range(9, 0, -1)]
    errands.submit("held", "other", wait="go")
    errands.submit("broken", "chat", fail="no such luck")
    errands.client.submit(Job("unheard-of", "strange", "chat", {}))
    for name in names + names:
        errands.submit(name, "chat", text="nul \0, half a pair \ud83d")
    daemon = daemons(**ERRANDS)
    assert errands.result(names[-1]) == {"text": "nul \0, half a pair \ud83d"}
    assert [name for name in errands.begun if name != "held"] == ["broken", *names]
    for name, reason in {"broken": "no such luck", "strange": "knows no job", "absent": "has no job"}.items():
        with pytest.raises(InferError, match=reason):
            errands.result(name)
    assert daemon.wait_for("Job failed")["error"] == "RuntimeError: no such luck"

    for name, value in [("first", "yes"), ("second", "no")]:
        errands.submit(name, "signals", signal="go", value=value)
    errands.submit("late", "signals", wait="go")
    errands.submit("in-vain", wait="never", seconds=0.01)
    assert [errands.result(name) for name in ("held", "late", "in-vain")] == ["yes", "yes", None]

    for number, value in enumerate(["a", "b", None, "c"]):
        errands.submit(f"note-{number}", "notes", note="key", value=value)
    assert [errands.result(f"note-{number}") for number in range(4)] == [None, "a", "b", None]


@on_postgres
def test_a_lane_is_stopped_from_another_daemon_and_goes_on(errands, daemons):
    first = daemons(**ERRANDS, env={"INFER_DAEMON_TAKEOVER_SECONDS": "60"})
    errands.begin("long", "chat", sleep=100)
    errands.submit("next", "chat")
    daemons(**ERRANDS)
    first.process.send_signal(signal.SIGSTOP)
    errands.do("stopper", stop="chat")
    first.process.send_signal(signal.SIGCONT)
    with pytest.raises(InferError, match="stopped"):
        errands.result("long")
    assert errands.result("next") == {}


def test_the_queue_follows_the_conversations_to_postgres_and_outlasts_lost_connections(infer, postgres, daemons):
    infer.configure({"storage": {"type": "postgres", "postgres": {"url": postgres}}})
    daemons(**ERRANDS)
    with closing(Errands(infer)) as errands, psycopg.connect(postgres) as admin:
        errands.begin("held", wait="go")
        others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        assert admin.execute(f"SELECT pg_terminate_backend(pid, 5000) {others}").fetchall()
        errands.submit("answer", signal="go", value="yes")
        assert errands.result("held") == "yes"
    assert not (infer.home / ".infer/daemon").exists()


def test_a_job_that_kills_its_daemon_is_given_up(errands, daemons):
    options = ERRANDS | {"env": QUICK_TAKEOVER | {"INFER_DAEMON_MAX_TAKEOVERS": "1"}}
    errands.submit("poison", "chat", crash=True)
    errands.submit("next", "chat")
    assert [daemons(**options, ready=False).wait() for _ in range(2)] == [9, 9]
    daemons(**options)
    assert errands.result("next") == {}
    assert errands.begun == ["poison", "poison", "next"]
    with pytest.raises(InferError, match="given up"):
        errands.result("poison")


def test_a_job_outlasts_any_number_of_clean_stops_and_keeps_its_place(errands, daemons):
    options = ERRANDS | {"env": {"INFER_DAEMON_MAX_TAKEOVERS": "1", "INFER_DAEMON_GRACE_SECONDS": "0"}}
    errands.submit("long", "chat", wait="go")
    errands.submit("next", "chat")
    for starts in (1, 2):
        daemon = daemons(**options)
        wait_until(lambda starts=starts: len(errands.begun) == starts)
        assert daemon.stop() == 0
    Signals(errands.client.database).give("go", "yes")
    daemons(**options)
    assert [errands.result("long"), errands.result("next")] == ["yes", {}]
    assert errands.begun == ["long"] * 3 + ["next"]


@on_postgres
def test_a_frozen_daemon_loses_its_jobs_and_its_lease_and_leaves_when_it_wakes(errands, daemons):
    frozen = daemons(**ERRANDS, sources=["support.errands"], env={"INFER_DAEMON_TAKEOVER_SECONDS": "3"})
    assert frozen.wait_for("Source failed")["error"] == "RuntimeError: the first try fails"
    errands.begin("held", wait="go")
    wait_until(lambda: leads(frozen))
    other = daemons(**ERRANDS, sources=["support.errands"])
    assert not leads(other)
    frozen.process.send_signal(signal.SIGSTOP)
    wait_until(lambda: leads(other) and errands.begun == ["held", "held"], 30)
    frozen.process.send_signal(signal.SIGCONT)
    assert frozen.wait() == 1
    assert frozen.logged("Taken for dead")
    errands.submit("answer", signal="go", value="yes")
    assert errands.result("held") == "yes"


def leads(daemon):
    return any(record["lease"] == "errands" for record in daemon.logged("Leading"))


def test_sigterm_lets_short_jobs_finish_and_hands_over_the_rest(errands, daemons):
    env = {"INFER_DAEMON_GRACE_SECONDS": "2", "INFER_DAEMON_TAKEOVER_SECONDS": "1000"}
    daemon = daemons(**ERRANDS, env=env)
    errands.begin("long", wait="go")
    errands.begin("short", "chat", wait="soon")
    errands.submit("next", "chat")
    daemon.process.terminate()
    daemon.wait_for("Stopping")
    Signals(errands.client.database).give("soon", "done")
    assert daemon.wait() == 0
    assert errands.begun == ["long", "short"]
    assert [record["job"] for record in daemon.logged("cut off")] == ["long"]
    daemons(**ERRANDS)
    errands.submit("answer", signal="go", value="yes")
    assert [errands.result(name) for name in ("long", "short", "next")] == ["yes", "done", {}]
    assert sorted(errands.begun) == ["answer", "long", "long", "next", "short"]


def test_it_reports_its_health_logs_no_secret_and_forgets_old_jobs(infer, errands, daemons):
    assert "No daemon is running" in infer("daemon", "health", status=1).stderr
    write(infer.workspace / ".infer/config.yaml", "daemon: {database_url: 'postgresql://127.0.0.1:1/theirs'}")
    infer.configure({"ann": {}, "bo": {"imap": {"password": PASSWORD}}}, "users.yaml")
    daemon = daemons(**ERRANDS)
    errands.submit("leak", fail=f"POST /bot{infer.env['INFER_API_KEY']}/getMe as {PASSWORD}")
    errands.submit("old", signal="old", value=1)
    daemon.wait_for("Job failed")
    assert infer("channels-manager", "health").stdout.startswith("ok")
    assert daemon.stop() == 0
    assert infer.env["INFER_API_KEY"] not in daemon.stderr
    assert PASSWORD not in daemon.stderr
    assert daemon.logged("No channel is switched on")
    assert daemon.logged("infer trust")
    assert all({"time", "level", "message"} <= set(json.loads(line)) for line in daemon.lines)
    assert not errands.client.has_daemon

    errands.submit("unfinished", wait="never")
    daemons(**ERRANDS, env={"INFER_DAEMON_KEEP_DAYS": "0.000001"})
    wait_until(lambda: [job.workflow_id for job in errands.client.find(name="job")] == ["unfinished"])
    assert Signals(errands.client.database).read("old") is None


@pytest.mark.parametrize(
    ("env", "status", "reason"),
    [
        ({"INFER_DAEMON_DATABASE_URL": "mysql://127.0.0.1/jobs"}, 2, "must look like postgresql://"),
        ({"INFER_DAEMON_DATABASE_URL": f"postgres://me:{PASSWORD}@127.0.0.1:PORT/jobs"}, 1, "Check the server"),
        ({"INFER_DAEMON_DATABASE_URL": f"postgres://me:at@{PASSWORD}@127.0.0.1:PORT/jobs"}, 2, "must look like"),
        ({"INFER_CHANNELS_MAX_WORKERS": "0"}, 2, "must be above 0"),
    ],
)
def test_a_bad_setting_is_explained(infer, env, status, reason):
    env = {name: value.replace("PORT", str(free_port())) for name, value in env.items()}
    said = infer("daemon", env=env, status=status).stderr
    assert reason in said
    assert PASSWORD not in said


@on_postgres
def test_a_note_needs_no_commit_after_it_is_sent(errands):
    database, states = errands.client.database, []

    @sa.event.listens_for(database.engine, "after_cursor_execute")
    def look(connection, cursor, *_):
        states.append(cursor.connection.info.transaction_status.name)

    Notes(database).put("sent", "yes")
    assert Notes(database).get("sent") == "yes"
    assert states == ["IDLE", "INTRANS"]
