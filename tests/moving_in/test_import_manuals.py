"""Every example configuration in the other products' manuals, with each URL pointed at loopback."""

import json
import re

import pytest
from ruamel.yaml import YAML

from support.command import SHARED, write
from support.model import Http

MANUALS = {path.name[:3]: path.read_text() for path in SHARED.glob("*/00[234]_*")}
pytestmark = pytest.mark.skipif(not MANUALS, reason="the other products' manuals are not here")

TOP = "default_model models knowledge_base status_line tmux web_search web_fetch"
VARIABLES = dict.fromkeys(("OPENAI_API_KEY", "OPENROUTER_API_KEY", "REQUESTY_API_KEY", "GOOGLE_API_KEY"), "a-key")
VARIABLES |= {"AWS_BEARER_TOKEN_BEDROCK": "a-key", "AWS_EC2_METADATA_DISABLED": "true"}
PATHS = {"openai": "/responses", "anthropic": "/messages", "gemini": "GenerateContent", "bedrock": "/converse"}


def indented(block):
    """The manual's copy has lost its indentation. A key without a value opens a section."""
    lines, depth, top = [], 0, ""
    for line in block.splitlines():
        name, _, value = line.partition(":")
        if line.startswith("#"):
            continue
        opens = not value.strip() and not line.startswith("-")
        if name in TOP.split() or (opens and top not in TOP.split()):
            top, depth = name, 0
        elif opens:
            depth = 2 if name in ("brave", "searxng") else 1
        lines.append("  " * depth + line)
        depth += opens
    return "\n".join(lines)


def json_examples(manual):
    text = MANUALS.get(manual, "")
    return [json.JSONDecoder().raw_decode(text, start.start())[0] for start in re.finditer(r"(?m)(?<=\n\n)\{$", text)]


def on_loopback(text, model):
    return re.sub(r"https?://[^/\"\s}]+", model.url.removesuffix("/v1"), text)


def import_and_run(infer, model, *args, env=VARIABLES):
    """Chat Completions models answer. The others have their request checked, and are refused."""
    infer.without_model()
    items = json.loads(infer("import", *args, "--format", "json", env=env).stdout)
    assert not [item for item in items if "no such setting" in item["note"] or "must be" in item["note"]]
    shown = infer("config", "get", "--format", "json", env=env)
    assert shown.stderr == ""
    models = json.loads(shown.stdout)["models"]
    for name, entry in models.items():
        if "copilot" in entry["provider"]:
            continue
        pointed = {f"INFER_MODELS_{name.upper().replace('-', '_')}_BASE_URL": model.url}
        path = PATHS.get(entry["provider"], "/chat/completions")
        answers = entry["provider"] not in PATHS
        model.play(then="Hello." if answers else Http('{"error": {"message": "Enough."}}', 400))
        infer("-m", name, "hello", env=env | pointed, status=0 if answers else 1)
        assert path in model.requests[0].path
    if not models:
        assert infer("-u", model.url, "hello", env=env).stdout == "All done.\n"
    return items


TMUXAI = re.findall(r"(?s)```yaml\n(.*?)```", MANUALS.get("003", ""))


@pytest.mark.parametrize("block", TMUXAI, ids=range(len(TMUXAI)))
def test_tmuxai_examples(infer, home, model, block):
    config = YAML(typ="safe").load(indented(block)) if block.count("status_line") < 2 else None
    write(
        home / ".config/tmuxai/config.yaml", on_loopback(indented(block), model) if config else block.splitlines()[-1]
    )
    for name in ("docker-workflows", "git-conventions"):
        write(home / ".config/tmuxai/kb" / name, "Notes.")
    write(home / ".aws/config", "[default]\nregion = us-east-1\n")
    assert import_and_run(infer, model, "tmuxai")


def test_tmuxai_example_variables(infer, model):
    variables = dict(re.findall(r'export (TMUXAI_\w+)="?([^"\n]+)', MANUALS["003"]))
    assert len(import_and_run(infer, model, "tmuxai", env=variables)) == 7


def test_tmuxai_example_servers(infer, home):
    """They are listed, not started: one would download a package."""
    write(home / ".config/tmuxai/mcp.json", re.findall(r"(?s)```json\n(.*?)```", MANUALS["003"])[0])
    infer("import", "tmuxai")
    listed = infer("mcp", "list", "--format", "json")
    assert ([server["name"] for server in json.loads(listed.stdout)], listed.stderr) == (["context7", "remote-mcp"], "")


def test_cliagent_example(infer, workspace, model):
    (config,) = json_examples("002")
    write(workspace / ".cliagent/config.json", json.dumps(config))
    assert {item["outcome"] for item in import_and_run(infer, model, "cliagent", "--yes")} == {"added"}


def test_ai_webfetch_examples(infer, home, model):
    names = ("config", "users", "homeassistant", "mcp", "telegram", ".ai-userinfo")
    for name, example in zip(names, json_examples("004"), strict=True):
        text = on_loopback(json.dumps(example), model).replace("imap.example.com:993", "127.0.0.1:1")
        write(home / f".config/tgbot/{name}.json", text.replace("/home/alice", str(home / ".config/tgbot")))
    items = import_and_run(infer, model, "ai-webfetch")
    assert [item["what"] for item in items if item["outcome"] != "added"] == ["memory of alice"]
    assert b"Europe/Prague" in model.requests[0].raw
