import json
import os
import time

import pytest

from support.command import wait_until, write
from support.model import Broken, Reply
from support.telegram import ALICE, BOB, FakeTelegram

ON = {"tools": {"schedule": {"enabled": True}}}
USERS = {"alice": {"telegram_id": ALICE, "timezone": "Asia/Kolkata"}, "bob": {"telegram_id": BOB}}
GATEWAYS = f"""\ufeff# mine\r
id: quote\r
cron_expression: CRON_TZ=Europe/Berlin 0 8 * * ?\r
prompt: |\r
  Send a quote\r
channel: telegram\r
recipient_id: "{ALICE}"\r
created_at: 2026-04-25T10:30:00.123456789Z\r
last_error: ""\r
"""


@pytest.fixture
def telegram(infer):
    with FakeTelegram() as fake:
        infer.configure(fake.settings(), "channels.yaml")
        infer.configure(USERS, "users.yaml")
        yield fake


def listed(infer, *flags):
    return json.loads(infer("schedules", "--format", "json", *flags).stdout)


def call(**arguments):
    return Reply(calls=[("schedule", arguments)])


def overdue(infer, name, **keys):
    file = infer.configure({"cron_expression": "@yearly", "prompt": name} | keys, f"schedules/{name}.yaml")
    os.utime(file, (time.time() - 400 * 86400,) * 2)
    return file


def test_a_schedule_is_added_in_the_users_zone_and_removed(infer):
    infer.configure(USERS, "users.yaml")
    infer("schedules", "add", "30 8 * * 1-5", "Say: hi\n# there", "--name", "standup", "--user", "alice")
    [row] = listed(infer)
    assert row["next"].endswith("T08:30:00+05:30")
    assert (row["owner"], row["workspace"], row["prompt"]) == ("alice", str(infer.workspace), "Say: hi\n# there")
    assert "There is no schedule" in infer("schedules", "remove", "standup", "--user", "bob", status=1).stderr
    assert "Removed standup" in infer("repl", "--user", "alice", stdin="/schedules remove standup\n").stdout
    assert listed(infer) == []


def test_inference_gateways_file_works_and_keeps_its_comments(infer):
    infer.configure(USERS, "users.yaml")
    file = infer.configure(GATEWAYS, "schedules/quote.yaml")
    assert "T08:00:00+0" in listed(infer, "--user", "alice")[0]["next"]
    infer("schedules", "disable", "quote")
    assert "state: off" in infer("schedules", "show", "quote").stdout
    assert file.read_text().startswith("# mine\n")


@pytest.mark.parametrize(
    ("when", "complaint"),
    [
        ("daily", "not a cron expression"),
        ("@every 5s", "more often than every 1m"),
        ("2020-01-01", "not in the future"),
    ],
)
def test_a_bad_time_is_refused(infer, when, complaint):
    assert complaint in infer("schedules", "add", when, "hi", status=2).stderr


def test_there_is_a_limit_to_their_number(infer):
    for number in range(100):
        overdue(infer, f"job{number}")
    assert "100 schedules already" in infer("schedules", "add", "@daily", "hi", status=1).stderr


def test_a_link_to_where_a_model_can_write_is_ignored(infer):
    target = write(infer.workspace / "job.yaml", "{cron_expression: '@daily', prompt: hi, tools: [web_fetch]}")
    (infer.home / ".infer/schedules").mkdir(parents=True)
    (infer.home / ".infer/schedules/job.yaml").symlink_to(target)
    done = infer("schedules")
    assert "leads out of ~/.infer" in done.stderr
    assert "No schedules" in done.stdout


def test_the_tool_is_off_by_default_and_asks_even_when_granted(infer, model):
    infer("agent", "hi")
    assert b"schedule" not in model.requests[0].raw
    infer.configure(ON)
    model.play(call(operation="create", cron_expression="@daily", prompt="hi"))
    infer("agent", "hi", "--allow-tool", "schedule", status=3)
    assert listed(infer) == []


def test_the_tool_changes_only_the_users_own(infer, model):
    infer.configure(ON)
    infer.configure(USERS, "users.yaml")
    overdue(infer, "hers", owner="alice")
    overdue(infer, "his", owner="bob")
    model.play(
        call(operation="list"),
        call(operation="delete", job_id="hers"),
        call(operation="update", job_id="his", tools=["teleport"]),
        call(operation="update", job_id="his", at="2099-01-01T09:00"),
    )
    infer("agent", "hi", "--yolo", "--user", "bob")
    listing, deleted, unknown, _ = model.results
    assert "his" in listing
    assert "hers" not in listing
    assert "no schedule" in deleted
    assert "no tool teleport" in unknown
    assert [row["when"] for row in listed(infer)] == ["@yearly", "2099-01-01T09:00"]


def test_one_approved_in_a_chat_reports_there_with_only_its_grants(infer, model, telegram, daemons):
    infer.configure(ON | {"tools.tree.require_approval": True, "tools.glob.require_approval": True})
    model.play(
        call(operation="create", cron_expression="@every 2s", run_once=True, prompt="Look round", tools=["tree"]),
        Reply("Set up."),
        Reply(calls=[("tree", {}), ("glob", {"pattern": "*"})]),
        Reply("All quiet."),
    )
    daemon = daemons()
    telegram.say("Look round soon")
    question = telegram.wait_for("Prompt: Look round")
    assert "+05:30" in question["text"]
    assert "unasked: tree" in question["text"]
    telegram.press(question, next(iter(telegram.buttons(question))))
    result = telegram.wait_for("All quiet.")["text"]
    assert "glob" in result
    assert "tree" not in result
    assert "Look round soon" not in model.requests[-1].raw.decode()
    daemon.wait_for("Schedule ran")
    [row] = listed(infer)
    assert (row["state"], row["last_status"], row["owner"]) == ("done", "refused", "alice")
    assert not list((infer.home / ".infer/schedules").glob("*.yaml"))


def test_failures_reach_the_owner_and_a_run_can_be_asked_for(infer, model, telegram, daemons):
    infer.configure({"daemon": {"run_timeout": "2s"}})
    model.play(Broken(Reply("Wait"), stall=True), Reply("By hand."))
    slow = overdue(infer, "slow", owner="alice")
    before = slow.read_bytes()
    overdue(infer, "moved", owner="bob", workspace="gone")
    overdue(infer, "stranger", channel="telegram", recipient_id=999)
    assert "No daemon is running" in infer("schedules", "run", "slow", status=1).stderr
    daemons().wait_for("Job done", 3)
    assert "stopped after 2s" in telegram.texts(ALICE)[0]
    assert "is gone" in telegram.texts(BOB)[0]
    assert not telegram.texts(999)
    assert infer("schedules", "run", "slow").stdout == "By hand.\n"
    row = listed(infer, "--user", "alice")[0]
    assert "By hand." in infer("conversations", "show", row["last_conversation"], "--user", "alice").stdout
    assert slow.read_bytes() == before


def test_a_run_that_is_cut_off_is_finished_once_by_the_next_daemon(infer, model, telegram, daemons):
    infer.configure({"daemon": {"takeover_seconds": 2}})
    counting = Reply(calls=[("bash", {"command": "echo x >> count"})])
    model.play(counting, Broken(Reply("Wait"), stall=True), Reply("Counted."))
    overdue(infer, "count", owner="alice")
    first = daemons()
    wait_until(lambda: len(model.requests) == 2)
    first.kill()
    daemons().wait_for("Schedule ran")
    assert telegram.texts() == ["Counted."]
    assert (infer.workspace / "count").read_text() == "x\n"
