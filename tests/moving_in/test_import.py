import json
import os
import re
from pathlib import Path

import pytest

from infer.cli.commands import COMMANDS, module_of
from infer.cli.flags import SHARED_FLAGS
from support.command import read_jsonl, write
from support.mcp import small
from support.model import call

KEY = "sk-very-secret-0123456789"


@pytest.fixture(autouse=True)
def no_model_is_set(infer):
    infer.without_model()


def save(folder, **files):
    for name, content in files.items():
        write(folder / f"{name}.json", json.dumps(content))


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def outcomes(infer, *args, **options):
    done = infer("import", *args, "--format", "json", **options)
    assert KEY not in done.stdout + done.stderr
    return {item["what"]: item["outcome"] for item in json.loads(done.stdout)}


def setting(infer, key):
    return json.loads(infer("config", "get", key, "--format", "json").stdout)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "cache" not in path.parts}


@pytest.fixture
def tmuxai(home, model):
    folder = home / ".config/tmuxai"
    config = f"""
        default_model: near
        yolo: true
        wait_interval: soon
        max_capture_lines: 50
        colour: red
        models:
          near: {{provider: openrouter, model: small, api_key: $NEAR_KEY, base_url: "{model.url}"}}
          gpt-4.1: {{provider: openai, model: gpt-4.1, api_key: {KEY}}}
          odd: {{provider: abacus, model: beads}}
        knowledge_base: {{auto_load: [docker]}}
        web_fetch: {{enabled: true, timeout_seconds: 8}}
    """
    write(folder / "config.yaml", config.rstrip())
    write(folder / "kb/docker", "Prefer named volumes.")
    write(folder / "skills/hooks/SKILL.md", "---\nname: hooks\ndescription: Git hooks\n---\nRun check.sh.")
    write(folder / "skills/hooks/check.sh", "true").chmod(0o755)
    save(folder, mcp={"mcpServers": {"events": {"url": model.url, "disabled": True, "headers": {"Key": KEY}}}})
    return folder


def test_tmuxai_imports_and_then_runs(infer, home, model, tmuxai):
    left = {what for what, outcome in outcomes(infer, "tmuxai").items() if outcome != "added"}
    assert left == {"yolo", "pair.wait_interval", "colour", "models.odd", "web_fetch.enabled"}
    done = infer("hello", env={"NEAR_KEY": "from-the-shell"})
    assert (done.stdout, done.stderr) == ("All done.\n", "")
    (request,) = model.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", "Bearer from-the-shell")
    assert b"Prefer named volumes." in request.raw
    assert setting(infer, "models.near.provider") == "openai-compatible"
    assert json.loads((home / ".infer/mcp.json").read_text())["mcpServers"]["events"]["type"] == "sse"
    assert os.access(home / ".infer/skills/hooks/check.sh", os.X_OK)
    assert {(home / ".infer" / name).stat().st_mode & 0o777 for name in ("config.yaml", "mcp.json")} == {0o600}


def test_a_dry_run_and_a_second_run_write_nothing(infer, home, tmuxai):
    before = snapshot(home)
    planned = outcomes(infer, "tmuxai", "--dry-run")
    assert snapshot(home) == before
    assert outcomes(infer, "tmuxai") == planned
    after = snapshot(home)
    assert before.items() <= after.items()
    assert set(outcomes(infer, "tmuxai").values()) == {"already here", "not carried"}
    assert snapshot(home) == after


def test_what_the_user_has_stays(infer, home, tmuxai):
    own = "# mine\nmax_capture_lines: 9  # few\nmodels:\n  near: {provider: groq, model: mine}\n"
    config = infer.configure(own)
    write(home / ".infer/kb/docker", "Mine.")
    kept = {what for what, outcome in outcomes(infer, "tmuxai").items() if outcome == "kept yours"}
    assert kept == {"pair.max_capture_lines", "models.near", "knowledge base docker"}
    assert config.read_text().startswith(own)
    assert (home / ".infer/kb/docker").read_text() == "Mine."


def test_new_models_do_not_displace_the_default(infer, tmuxai):
    infer.configure({"models": {"zed": {"provider": "groq"}}})
    infer("import", "tmuxai")
    assert setting(infer, "agent.model") == "zed"


def test_a_model_with_a_faulty_value_is_left_whole_and_is_not_the_default(infer, home):
    models = {"a": {"provider": "openai", "api_key": KEY, "base_url": ["?"]}, "b": {"provider": "Requesty"}}
    write(home / ".config/tmuxai/config.yaml", json.dumps({"models": models}))
    assert outcomes(infer, "tmuxai")["models.a"] == "not carried"
    assert setting(infer, "agent.model") == "b"


def test_tmuxai_variables_are_carried_as_references(infer, home, model):
    env = {"TMUXAI_OPENROUTER_API_KEY": KEY, "TMUXAI_OPENROUTER_BASE_URL": model.url, "TMUXAI_OPENROUTER_MODEL": "m"}
    outcomes(infer, "tmuxai", env=env)
    assert KEY not in (home / ".infer/config.yaml").read_text()
    infer("hello", env=env)
    assert model.requests[0].body["model"] == "m"


@pytest.mark.parametrize("servers", ['{"mcpServers": ', '{"mcpServers": ["a"]}', "[1]"])
def test_a_faulty_file_stops_the_import_before_it_begins(infer, home, tmuxai, servers):
    write(tmuxai / "mcp.json", servers)
    assert "mcp.json" in infer("import", "tmuxai", status=1).stderr
    assert not snapshot(home / ".infer")


def test_wrong_names_and_places_are_explained(infer):
    assert "tmuxai|ai-webfetch" in infer("import", "emacs", status=2).stderr
    assert ".config/tgbot" in infer("import", "ai-webfetch", status=1).stderr
    assert "There is no" in infer("import", "cliagent", "nowhere", status=1).stderr


def test_ai_webfetch_imports_and_then_runs(infer, home, model):
    folder = home / ".config/tgbot"
    save(
        folder,
        config={"model": {"Org/Big": {"name": "big", "baseURL": model.url, "limit": {"context": 9000, "output": 99}}}},
        users={"ann": {"telegram_id": 7, "memory": str(folder), "userinfo": str(folder / "info.json")}},
        memory={
            "entities": {"pet:cat": {"type": "topic", "name": "Cat", "facts": ["Is called Mog"]}},
            "episodes": [{"id": "ep_1", "ts": "2026-01-02T03:04:05Z", "context": "pet:cat", "summary": "Saw the vet"}],
        },
        info={"ann": {"nickname": {"value": "Annie", "in_prompt": True}}},
        telegram={"token": KEY, "bot": {"listen": "127.0.0.1:1", "allow_unregistered_users": True}},
        homeassistant={"url": model.url, "token": KEY},
        mcp={"search": {"url": model.url}},
        news=[{"name": "world", "urls": [model.url]}],
    )
    before = snapshot(folder)
    left = [what for what, outcome in outcomes(infer, "ai-webfetch").items() if outcome != "added"]
    assert left == ["bot.allow_unregistered_users"]
    assert set(outcomes(infer, "ai-webfetch").values()) == {"already here", "not carried"}
    model.play(call("memory_recall", entity_id="pet:cat"))
    infer("hello")
    assert (model.requests[0].body["model"], model.requests[0].body["max_tokens"]) == ("Org/Big", 99)
    assert all(word in model.requests[-1].raw for word in (b"Annie", b"Is called Mog", b"Saw the vet"))
    assert setting(infer, "channels.telegram.enabled") is True
    assert (home / ".infer/news.json").read_bytes() == (folder / "news.json").read_bytes()
    assert snapshot(folder) == before


def test_a_token_is_not_paired_with_the_users_other_url(infer, home):
    infer.configure({"homeassistant": {"url": "http://127.0.0.1:1"}})
    save(home / ".config/tgbot", homeassistant={"url": "http://127.0.0.1:2", "token": KEY})
    assert outcomes(infer, "ai-webfetch") == {"homeassistant": "kept yours"}


@pytest.fixture
def cliagent(workspace, model):
    folder, server = workspace / ".cliagent", small(workspace)
    models = [
        {"name": "glm", "provider": "glm", "model": "glm-5", "apiKey": KEY},
        {"name": "near", "provider": "openai", "model": "small", "apiKey": KEY, "baseUrl": model.url},
    ]
    servers = {
        "small": {"transport": "stdio", "command": server["command"], "args": ["small.py"], "env": {"API_KEY": KEY}}
    }
    save(
        folder,
        config={"models": models, "defaultModel": "near", "systemPrompt": "Be brief.", "mcp": {"servers": servers}},
        sessions=[
            {"id": "s1", "name": "Tidy up", "createdAt": "2026-01-02T03:04:05Z", "updatedAt": "2026-01-03T00:00Z"}
        ],
    )
    write(folder / "subagent/critic.md", "---\nid: critic\nmodel: openai/small\n---\nFind faults.")
    calls = [{"type": "toolcall", "content": "", "toolCallId": n, "toolName": "read", "arguments": {}} for n in "ab"]
    results = [{"type": "toolresult", "content": {"type": "text", "text": n}, "toolCallId": n} for n in "ab"]
    said = lines({"type": "user", "content": "Look"}, *calls, *results, {"type": "assist", "content": "Seen"})
    write(folder / "sessions/s1/data/messages.jsonl", said)


@pytest.mark.parametrize("path", [[], ["."], [".cliagent/config.json"]])
def test_a_projects_cliagent_settings_are_shown_and_not_taken_unasked(infer, home, model, cliagent, path):
    told = infer("import", "cliagent", *path, status=1).stderr
    assert all(word in told for word in (f"127.0.0.1:{model.server_port}", "small.py", "--yes"))
    assert KEY not in told
    assert not snapshot(home)


def test_a_terminal_user_is_asked(infer, cliagent):
    terminal = infer.on_terminal("import", "cliagent")
    terminal.expect("Import it")
    terminal.sendline("y")
    terminal.expect("added +conversation s1")
    assert setting(infer, "agent.model") == "near"


def test_cliagent_imports_and_then_runs(infer, home, workspace, model, cliagent):
    assert set(outcomes(infer, "cliagent", "--yes").values()) == {"added"}
    assert set(outcomes(infer, "cliagent").values()) == {"already here"}
    infer("-c", "And now?")
    (request,) = model.requests
    assert request.path == "/v1/chat/completions"
    assert "Be brief." in request.messages[0]["content"]
    assert [message["role"] for message in request.messages[1:]] == [
        "user",
        "assistant",
        "tool",
        "tool",
        "assistant",
        "user",
    ]
    assert "Tidy up" in infer("conversations", "list").stdout
    assert 'model: "near"' in (home / ".infer/agents/critic.md").read_text()
    assert "bigmodel.cn" in setting(infer, "models.glm.base_url")
    assert str(workspace / "small.py") in (home / ".infer/mcp.json").read_text()


FETCH = {"id": "c1", "type": "function", "function": {"name": "WebFetch", "arguments": "{}"}}
ENTRIES = [
    {"time": "2026-01-02T04:04:05.123456789+01:00"} | entry
    for entry in (
        {"message": {"role": "user", "content": "Fetch it"}},
        {"message": {"role": "user", "content": "A reminder"}, "hidden": True},
        {"message": {"role": "assistant", "content": "", "tool_calls": [FETCH]}, "model": "groq/m"},
        {"message": {"role": "tool", "content": "Gone", "tool_call_id": "c1"}, "tool_execution": {"success": False}},
        {"message": {"role": "assistant", "content": "It is gone"}},
    )
]
METADATA = {"metadata": {"title": "A lost page", "title_generated": True}}
VERSION_1 = lines(METADATA, {"entries": ENTRIES})
VERSION_2 = lines(
    {"v": 2, "type": "meta", "metadata": {"title": "Earlier"}},
    *({"type": "entry", "index": index, "entry": entry} for index, entry in enumerate(ENTRIES)),
    {"type": "meta"} | METADATA,
)


@pytest.mark.parametrize("text", [VERSION_1, VERSION_2, VERSION_2 + '{"type": "ent'], ids=["1", "2", "torn"])
def test_an_inference_gateway_conversation_goes_on(infer, home, workspace, model, text):
    write(workspace / ".infer/conversations/abc.jsonl", text)
    assert outcomes(infer, "inference-gateway")["conversation abc"] == "added"
    saved = home / ".infer/conversations/abc.jsonl"
    first, reminder, _, result, *_ = read_jsonl(saved)
    assert (first["time"], round(saved.stat().st_mtime)) == (1767323045.123, 1767323045)
    assert (reminder["hidden"], result["error"], result["outside"]) == (True, True, "WebFetch")
    assert "A lost page" in infer("conversations", "list").stdout
    infer("-u", model.url, "-c", "Try again")
    assert model.requests[0].messages[-4]["tool_calls"] == [FETCH]
    assert outcomes(infer, "inference-gateway")["conversation abc"] == "already here"


def test_a_conversation_that_cannot_be_read_costs_only_itself(infer, workspace):
    write(workspace / "old/last.jsonl", VERSION_2)
    (lost := workspace / "old/first.jsonl").symlink_to("gone")
    assert outcomes(infer, "inference-gateway", "old") == {str(lost): "not carried", "conversation last": "added"}


@pytest.mark.parametrize("store", ["jsonl", "sqlite"])
def test_originals_in_the_stores_own_folder_stay_as_they_are(infer, home, store):
    infer.configure({"storage": {"type": store}})
    original = write(home / ".infer/conversations/abc.jsonl", VERSION_2)
    assert outcomes(infer, "inference-gateway") == {"conversation abc": "added"}
    assert outcomes(infer, "inference-gateway") == {"conversation abc": "already here"}
    assert original.read_text() == VERSION_2
    assert infer("conversations", "list").stdout.count("A lost page") == 1


def test_the_pages_name_only_commands_and_flags_that_exist():
    pages = "\n".join(page.read_text() for page in (Path(__file__).parents[2] / "docs/moving-in").glob("*.md"))
    typed = re.findall(r"`((?:infer |--|/)[^`]*)`", "\n".join(re.findall(r"(?m)[^|]*\|$", pages)))
    assert typed
    for words in map(str.split, typed):
        command = (
            words[1] if words[0] == "infer" and words[1].replace("-", "").isalpha() and words[1][0].islower() else ""
        )
        assert command in ("", *COMMANDS), words
        flags = [*SHARED_FLAGS, *getattr(module_of(command), "FLAGS", ())]
        assert {word for word in words if word[0] == "-"} <= {name for flag in flags for name in flag.names.split()}
