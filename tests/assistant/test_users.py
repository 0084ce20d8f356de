"""Each person has their own language, clock and accounts."""

import json

import pytest

from support.model import Http, bash, call

USERS = {
    "a": {"language": "Czech", "timezone": "Asia/Kolkata", "contacts": {"server": "http://127.0.0.1:1"}},
    "b": {"contacts": {"server": "http://127.0.0.1:1", "writable": True, "password_command": "exit 1"}},
    "c": {},
}


@pytest.fixture(autouse=True)
def users(infer):
    infer.configure(USERS, "users.yaml")


def test_the_model_is_told_the_users_language_and_time(infer, model):
    infer("--user", "a", "hi")
    infer("--user", "a", "--language", "Dutch", "hi")
    own, by_flag = model.requests
    assert own.messages[0]["content"].endswith("use Czech.")
    assert "+05:30 (Asia/Kolkata)" in own.messages[1]["content"]
    assert by_flag.messages[0]["content"].endswith("Answer in Dutch.")


def test_a_tool_that_a_user_lacks_is_neither_shown_nor_callable(infer, model):
    offered = {}
    for name in USERS:
        model.play(call("contacts_delete", path="/x.vcf"))
        infer("--user", name, "hi", status=None)
        offered[name] = ("contacts_search" in model.requests[0].tool_names, "There is no tool" in model.results[0])
    assert offered == {"a": (True, True), "b": (True, False), "c": (False, True)}


def test_a_password_command_that_fails_is_named(infer):
    done = infer("--user", "b", "tools", "execute", "contacts_search", '{"query": "x"}', status=1)
    assert "contacts.password_command failed" in done.stdout + done.stderr


@pytest.mark.parametrize("command", [["sleep", 0], "printf '\\377'"])
def test_an_odd_password_command_still_runs(infer, command):
    infer.configure({"a": {"contacts": {"server": "http://127.0.0.1:1", "password_command": command}}}, "users.yaml")
    done = infer("tools", "execute", "contacts_search", '{"query": "x"}', status=1)
    assert "The contacts server failed" in done.stdout + done.stderr


def test_a_timezone_from_a_variable_is_checked(infer):
    infer.configure({"a": {"timezone": "${ZONE}"}}, "users.yaml")
    assert "unknown timezone Mars/Base" in infer("hi", env={"ZONE": "Mars/Base"}, status=1).stderr


def test_quiet_leaves_the_answer_and_refusals(infer, model):
    model.play(Http("{}", 503, {"Retry-After": "0"}), bash("touch made"), bash("true", escalate="full"), "Over.")
    done = infer("--quiet", "go", status=3)
    assert (done.stdout, [line.split(":")[1] for line in done.stderr.splitlines()]) == ("Over.\n", [" Refused"])


def test_verbose_tools_shows_calls_and_results(infer, model):
    model.play(bash("echo seen"))
    assert "$ echo seen\nseen" in infer("--verbose-tools", "go").stderr


def leave_traces(infer, word):
    infer(f"about {word}")
    infer("tools", "execute", "memory_store", json.dumps({"entity_id": word}))
    infer("tools", "execute", "userinfo_set", json.dumps({"key": word, "value": "yes"}))


def traces(infer, name):
    commands = [("conversations", "list"), ("tools", "execute", "memory_search"), ("tools", "execute", "userinfo_list")]
    return ["owls" in infer("--user", name, *command).stdout for command in commands]


def test_the_first_user_keeps_what_they_had_as_others_come_and_go(infer):
    infer.configure({}, "users.yaml")
    leave_traces(infer, "owls")
    infer.configure("{cron_expression: '@daily', prompt: Count owls}", "schedules/old.yaml")
    infer.configure({"z": {}}, "users.yaml")
    infer("hi")
    infer.configure({"a": {}, "z": {}}, "users.yaml")
    assert traces(infer, "z") == [True] * 3
    assert traces(infer, "a") == [False] * 3
    assert "owner: z" in infer("--user", "z", "schedules", "show", "old").stdout
    infer("--user", "a", "about wrens")
    infer.configure({"a": {}}, "users.yaml")
    listed = infer("conversations", "list").stdout
    assert ("wrens" in listed, "owls" in listed) == (True, False)


def test_a_sole_user_may_change_their_name(infer):
    infer.configure({"a": {}}, "users.yaml")
    infer("about owls")
    infer.configure({"b": {}}, "users.yaml")
    assert "owls" in infer("conversations", "list").stdout


@pytest.mark.parametrize(
    ("file", "content", "notice"),
    [
        ("users.yaml", {"a": {"timzone": "UTC", "signal_id": 1}}, "key a.timzone (nearest: timezone)."),
        ("users.yaml", {"a": {"imap": {"pasword": "x"}}}, "key a.imap.pasword (nearest: password)."),
        ("agents.yaml", {"agents": [{"name": "a", "enabeld": False}]}, "key agents.agents.enabeld (nearest: enabled)."),
        ("hooks.yaml", {"hooks": [{"name": "a", "comand": "true"}]}, "key hooks.hooks.comand (nearest: command)."),
    ],
)
def test_a_misspelt_key_in_a_record_is_named_with_the_nearest(infer, file, content, notice):
    infer.configure(content, file)
    assert f"{file}: ignored unknown {notice}" in infer("hi").stderr
