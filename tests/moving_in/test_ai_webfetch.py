"""What users of ai-webfetch do on their first day."""

import json

import pytest

from support.command import write
from support.model import call


@pytest.fixture(autouse=True)
def imported(infer, home, model):
    files = {
        "config": {"model": {"big": {"baseURL": model.url, "limit": {"context": 40960}}}},
        "users": {"a": {"userinfo": "info.json", "mcp": {"github": False}}},
        "info": {"a": {"timezone": {"value": "Asia/Kolkata"}}},
        "mcp": {"github": {"url": model.url}},
    }
    for name, content in files.items():
        write(home / f".config/tgbot/{name}.json", json.dumps(content))
    infer.without_model()
    infer("import", "ai-webfetch")


def test_a_query_can_fetch_pages_and_knows_the_users_time(infer, model):
    infer("hi")
    assert "web_fetch" in model.requests[0].tool_names
    assert b"+05:30" in model.requests[0].raw


def test_a_query_can_ask_on_the_terminal(infer, model):
    model.play(call("ask_user", question="Which?", options=[{"label": "Tea"}, {"label": "Milk"}]))
    with infer.on_terminal("pour") as terminal:
        terminal.expect("your own words: ")
        terminal.sendline("2")
        terminal.expect("All done.")
    assert "Milk" in model.results[0]


@pytest.mark.parametrize("flag", ["--no-ask", "--quiet"])
def test_a_query_for_cron_cannot_ask(infer, model, flag):
    infer(flag, "pour")
    assert "ask_user" not in model.requests[0].tool_names


def test_a_server_that_is_kept_from_a_user_is_not_called_missing(infer):
    assert "off for a" in infer("/mcp github hi", status=2).stderr


def test_a_prompt_file_that_replaces_nothing_is_named(infer, workspace):
    for name in ("system-prompt.txt", "imap-summarize.txt"):
        write(workspace / "prompts" / name, "Mine.")
    assert "Ignored system-prompt.txt:" in infer("--prompts-dir", "prompts", "hi").stderr


def test_the_line_chat_shows_how_full_the_context_is_after_each_answer(infer):
    with infer.on_terminal("repl") as terminal:
        terminal.expect(">")
        terminal.sendline("hi")
        assert terminal.expect(r"░ \d+%, about [\d,]+ of 40,960 tokens") == 0
