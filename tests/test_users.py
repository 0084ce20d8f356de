"""Each person has their own language, clock and accounts."""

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


def test_quiet_leaves_the_answer_and_refusals(infer, model):
    model.play(Http("{}", 503, {"Retry-After": "0"}), bash("touch made"), bash("true", escalate="full"), "Over.")
    done = infer("--quiet", "go", status=3)
    assert (done.stdout, [line.split(":")[1] for line in done.stderr.splitlines()]) == ("Over.\n", [" Refused"])


def test_verbose_tools_shows_calls_and_results(infer, model):
    model.play(bash("echo seen"))
    assert "$ echo seen\nseen" in infer("--verbose-tools", "go").stderr
