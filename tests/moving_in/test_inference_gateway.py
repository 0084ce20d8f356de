"""What users of inference-gateway/cli type, and the files that they have."""

import json
import re
import subprocess

import pytest

from support.command import write
from support.mcp import configure, small
from support.model import Http, call
from support.web import Site

WITHOUT_MEANING = {
    "config.yaml": """
container_runtime: {type: docker}
gateway: {standalone_binary: true, vision_enabled: true}
claude_code: {max_turns: 10}
speech_to_text: {engine: whisper.cpp, binary_path: /opt/whisper-cli}
image: {clipboard_optimize: {enabled: true}}
agent: {system_prompt_with_defaults: true, context: {git_context_enabled: true}}
tools:
  bash: {background_shells: {enabled: true, max_concurrent: 5}}
  web_fetch: {cache: {enabled: true}}
a2a: {cache: {enabled: true}, task: {polling_strategy: exponential}}
web: {tmux: true, ssh: {enabled: false}, servers: []}
""",
    "channels.yaml": "whatsapp: {enabled: false, webhook_port: 8443}",
    "mcp.yaml": "{liveness_probe_enabled: true, liveness_probe_interval: 10, max_retries: 10}",
    "computer_use.yaml": "{floating_window: {enabled: true}, screenshot: {capture_interval: 3, buffer_size: 5}}",
}


def test_keys_that_mean_nothing_here_pass_in_silence(infer):
    for name, text in WITHOUT_MEANING.items():
        infer.configure(text, name)
    assert infer("config", "show").stderr == ""
    infer.configure("gateway: {dockers: true}")
    assert "gateway.dockers" in infer("config", "show").stderr


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("tools.grep.backend", "ripgrep"),
        ("tools.bash.background_shells.enabled", False),
    ],
)
def test_such_a_key_can_be_set_read_and_unset(infer, home, key, value):
    said = infer("config", "set", key, str(value).lower()).stderr
    assert ("no effect" in said) == (key == "tools.grep.backend")
    read = infer("config", "get", key, "--format", "json")
    assert (json.loads(read.stdout), read.stderr) == (value, "")
    infer("config", "unset", key)
    assert key.split(".")[-1] not in (home / ".infer/config.yaml").read_text()


def test_a_token_among_them_is_masked_and_kept_out_of_the_project(infer, workspace):
    infer("init")
    shown = infer("config", "set", "storage.d1.api_token", "hush").stdout + infer("config", "get", "storage.d1").stdout
    assert "hush" not in shown + (workspace / ".infer/config.yaml").read_text()


def test_remote_has_a_system_prompt_of_its_own(infer, model):
    infer("agent", "--remote", "hello")
    infer.configure("agent: {system_prompt_remote: Be a pager.}", "prompts.yaml")
    infer("agent", "--remote", "hello")
    infer("agent", "hello")
    built_in, own, usual = (seen.messages[0]["content"] for seen in model.requests)
    assert "away from" in built_in
    assert own.startswith("Be a pager.")
    assert "pager" not in usual


def execute(infer, tool, status=0, **arguments):
    return infer("tools", "execute", tool, json.dumps(arguments), status=status).stdout


def test_memory_is_written_read_and_deleted_by_its_old_name(infer):
    execute(infer, "Memory", operation="write", name="tabs", description="Indents", type="user", content="Uses tabs")
    assert "Uses tabs" in execute(infer, "Memory", operation="read", name="tabs")
    assert "tabs" in execute(infer, "Memory", operation="read")
    execute(infer, "Memory", operation="delete", name="tabs")
    assert "no entity" in execute(infer, "Memory", status=1, operation="read", name="tabs")


def test_a_to_do_may_have_an_id(infer):
    assert "0 of 1" in execute(infer, "TodoWrite", todos=[{"id": "1", "content": "Eat", "status": "pending"}])


def test_an_mcp_tool_runs_by_its_old_name_by_hand_and_in_a_shortcut(infer, tmp_path):
    configure(infer, my_server=small(tmp_path))
    assert execute(infer, "MCP_my_server_pid").strip().isdecimal()
    infer.configure("shortcuts: [{name: pid, tool: MCP_my_server_pid}]", "shortcuts/own.yaml")
    assert infer("repl", "--allow-tool", "my_server__pid", stdin="/pid\n").stdout.strip().isdecimal()


def test_tools_are_switched_off_by_their_old_names(infer, model, tmp_path):
    configure(infer, s=small(tmp_path))
    off = {"enabled": False}
    a2a = {"agents": [model.url], "tools": {"submit_task": off}}
    infer.configure({"tools": {"Memory": off, "MCP_s_crash": off, "A2A_QueryTask": off}, "a2a": a2a})
    on = {row["name"] for row in json.loads(infer("tools", "list", "--format", "json").stdout) if row["enabled"]}
    assert {"s__pid", "a2a_query_agent"} <= on
    assert not on & {"memory_store", "s__crash", "a2a_submit_task", "a2a_query_task"}


def test_approval_is_required_by_the_old_names(infer, model):
    asks = {"require_approval": True}
    infer.configure({"tools": {"Memory": asks}, "a2a": {"agents": [model.url], "tools": {"query_agent": asks}}})
    model.play(call("memory_store", entity_id="tabs"), call("a2a_query_agent", agent_url=model.url))
    infer("agent", "go", status=3)
    assert ["needs the approval" in result for result in model.results] == [True, True]


def test_a_variable_may_use_the_old_name_of_a_tool(infer, model):
    infer("agent", "go", env={"INFER_TOOLS_TODO_WRITE_ENABLED": "false"})
    infer("agent", "go", env={"INFER_PROMPTS_TOOLS_TODO_WRITE_DESCRIPTION": "Chores."})
    assert "todo" not in model.requests[0].tool_names
    assert b"Chores." in model.requests[1].raw


def test_resuming_an_old_conversation_says_how_to_convert_it(infer, workspace):
    infer.configure("storage: {jsonl: {path: .infer/conversations}}")
    write(workspace / ".infer/conversations/abc.jsonl", '{"type":"entry","entry":{"message":{"role":"user"}}}\n')
    assert "infer import inference-gateway" in infer("agent", "more", "--session-id", "abc", status=1).stderr


def test_its_actions_whose_keys_are_fixed_here_are_no_fault(infer):
    bindings = {"plan_approval_plan_approval_reject": {"keys": ["n"]}, "text_editing_move_to_end": {"keys": ["ctrl+e"]}}
    infer.configure({"enabled": True, "bindings": bindings}, "keybindings.yaml")
    assert "in order" in infer("keybindings", "validate").stdout


def test_a_disabled_skill_is_not_offered(infer, model, home):
    for name in ("juggling", "knitting"):
        write(home / f".infer/skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: How to.\n---\nPractise.")
    infer.configure("agent: {skills: {disabled_skills: [juggling]}}")
    infer("agent", "go")
    assert [name in model.requests[0].raw for name in (b"juggling", b"knitting")] == [False, True]


def test_background_shells_can_be_switched_off(infer):
    infer.configure({"tools": {"bash": {"background_shells": {"enabled": False, "max_concurrent": 5}}}})
    done = infer("tools", "execute", "Bash", '{"command": "true", "background": true}', status=1)
    assert ("switched off" in done.stdout, done.stderr) == (True, "")


def test_the_prompts_of_prompts_yaml_reach_the_model(infer, model, workspace):
    prompts = {
        "agent": {"system_prompt_plan": "Only plan.", "system_prompt_auto": "Go ahead."},
        "init": {"prompt": "Describe it."},
        "git": {"commit_message": {"system_prompt": "In rhyme."}},
        "conversation": {"title_generation": {"system_prompt": "In Latin."}},
    }
    infer.configure(prompts, "prompts.yaml")
    write(workspace / "new.txt", "new")
    subprocess.run("git init -q && git add .", shell=True, cwd=workspace, env=infer.env, check=True)
    infer("repl", "--plan", stdin="think\n/mode auto\n/init\n/git commit\n", status=None)
    infer("conversation-title", "generate")
    wanted = [b"Only plan.", b"Go ahead.", b"In rhyme.", b"In Latin."]
    assert [text in seen.raw for text, seen in zip(wanted, model.requests, strict=True)] == [True] * 4
    assert b"Describe it." in model.requests[1].raw


def test_an_export_gets_a_summary_by_the_model_named_for_it(infer, model, workspace):
    infer.configure({"export": {"summary_model": "small", "output_dir": "kept"}})
    model.play("They hoot.", "About owls.", "Owls again.", Http("{}", 400))
    infer("repl", "--session-id", "birds", stdin="owls?\n/export\n")
    assert "## Summary\n\nAbout owls.\n\n## User" in next(workspace.glob("kept/*.md")).read_text()
    assert "Owls again." in infer("export", "birds", "-o", "-").stdout
    failed = infer("export", "birds", "-o", "-")
    assert ("They hoot." in failed.stdout, "no summary" in failed.stderr) == (True, True)
    assert [seen.body["model"] for seen in model.requests] == ["scripted", "small", "small", "small"]


def test_a_search_may_name_a_limit_and_an_engine_that_the_user_has_set_up(infer):
    results = [{"title": f"Owl&#x27;s {number}", "url": f"http://{number}.test/"} for number in range(3)]
    with Site() as site:
        site.pages["/res/v1/web/search"] = Http(json.dumps({"web": {"results": results}}))
        providers = {name: {"base_url": site.url, "api_key": "k-123456"} for name in ("brave", "searxng")}
        infer.configure({"web_search": {"default_provider": "searxng", "providers": providers}})
        found = execute(infer, "WebSearch", query="owls", engine="brave", limit=2)
        assert re.findall(r"Owl.*", found) == ["Owl's 0", "Owl's 1"]
        assert "tools.web_search.engines" in execute(infer, "WebSearch", status=1, query="owls", engine="google")
        site.pages["/res/v1/web/search"] = Http('{"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}', 422)
        assert "Check the key" in execute(infer, "WebSearch", status=1, query="owls", engine="brave")


def test_the_files_of_init_work_once_their_examples_are_uncommented(infer, workspace):
    infer("init")
    assert infer("config", "show").stderr == ""
    for name, first in {"channels": "enabled", "heartbeat": "enabled", "shortcuts/own": "shortcuts"}.items():
        path = workspace / f".infer/{name}.yaml"
        path.write_text(re.sub(r"(?m)^# ", "", "".join(path.read_text().partition(f"# {first}:")[1:])))
    infer("trust")
    shown = infer("config", "show")
    assert {"channels.telegram.enabled=true", "heartbeat.interval=1h"} <= set(shown.stdout.split())
    assert shown.stderr == ""
    assert "/review" in infer("repl", stdin="/help\n").stdout


def test_listings_leave_out_the_models_that_are_excluded(infer, model):
    model.pages["/v1/models"] = Http(json.dumps({"data": [{"id": name} for name in ("a/one", "a/two", "b/three")]}))
    infer.configure({"gateway": {"include_models": ["a/*"], "exclude_models": ["two"]}})
    assert [row["name"] for row in json.loads(infer("models", "--format", "json").stdout)] == ["scripted", "a/one"]


def test_waits_grow_by_the_multiplier(infer, model):
    infer.configure({"client": {"retry": {"initial_backoff_sec": 0.01, "backoff_multiplier": 3}}})
    model.play(Http("{}", 503), Http("{}", 503))
    assert re.findall(r"again in (\S+) s", infer("hi").stderr) == ["0.01", "0.03"]


def test_clear_empties_the_history_and_keeps_the_system_prompt(infer, model):
    infer("repl", stdin="/system Be a pirate.\nowls\n/clear\nwrens\n")
    assert [word in model.requests[1].raw for word in (b"pirate", b"owls")] == [True, False]
