"""`infer tools`, `infer debug` and `infer prompts`."""

import json

import pytest

from support.command import write


def listing(infer, *words, key="name"):
    return {row[key]: row for row in json.loads(infer(*words, "--format", "json").stdout)}


def test_the_list_has_tools_that_are_switched_off_and_their_new_descriptions(infer):
    infer.configure({"tools": {"Tree": {"enabled": False}}, "prompts": {"tools": {"grep": {"description": "Seek."}}}})
    tools = listing(infer, "tools", "list")
    assert (tools["tree"]["enabled"], tools["grep"]["enabled"]) == (False, True)
    assert (tools["grep"]["description"], tools["grep"]["effects"]) == ("Seek.", ["reads"])
    assert tools["glob"]["parameters"]["required"] == ["pattern"]
    assert "switched off" in infer("tools", "execute", "tree", status=1).stderr


def test_a_tool_runs_as_if_approved_with_no_model_no_read_and_no_saved_conversation(infer, home, workspace):
    infer.without_model()
    file = write(workspace / "a.txt", "old")
    infer("tools", "execute", "Write", '{"path": "a.txt", "content": "new"}', "--mode", "standard")
    assert file.read_text() == "new"
    assert not [*home.rglob("conversations/**/*.jsonl"), *workspace.rglob("*.jsonl")]


def test_an_error_result_is_printed_with_status_1(infer):
    assert infer("tools", "execute", "bash", '{"command": "echo no; false"}', status=1).stdout.startswith("no\n")


def test_the_sandbox_holds_and_secrets_are_masked(infer, home, workspace):
    write(workspace / ".env", "API_TOKEN=q7Zr81mXw04LpT55vNc2\n")
    assert "[secret:API_TOKEN]" in infer("tools", "execute", "bash", '{"command": "cat .env"}').stdout
    for escalate in (None, "full"):
        infer("tools", "execute", "bash", json.dumps({"command": "touch ~/out", "escalate": escalate}), status=1)
    assert not (home / "out").exists()


@pytest.mark.parametrize("text", ["{", "[1]"])
def test_arguments_that_are_no_json_object_are_wrong_usage(infer, text):
    assert "JSON object" in infer("tools", "execute", "grep", text, status=2).stderr


def test_debug_shows_the_system_prompt_that_the_agent_sends(infer, model):
    infer.configure({"prompts": {"agent": {"custom_instructions": "Be brief."}}})
    infer("agent", "hi")
    assert infer("debug", "agent", "system_prompt").stdout.strip() == model.requests[0].messages[0]["content"]


def test_the_resident_tools_are_small(infer):
    sizes = {part: row["bytes"] for part, row in listing(infer, "debug", "request", key="part").items()}
    assert sizes["tool grep"] + sizes["tool glob"] <= 900
    assert sizes["tool todo"] < 450
    assert sizes.pop("total") == sum(sizes.values())


def test_exported_prompts_replace_the_built_in_ones_and_are_never_overwritten(infer, model, workspace):
    edited = write(workspace / "mine/coding.md", "Mine.")
    write(workspace / "mine/pipe.txt", "\ufeffIn a text file.\r\n")
    assert "kept the 2" in infer("prompts", "export", "mine").stdout
    assert edited.read_text() == "Mine."
    prompts = listing(infer, "prompts", "list", "--prompts-dir", "mine")
    assert all(row["source"].startswith(str(workspace)) for row in prompts.values())
    infer("--prompts-dir", "mine", "hi")
    assert model.requests[0].messages[0]["content"].startswith("In a text file.")


def test_a_missing_folder_of_prompts_is_an_error(infer):
    assert "infer prompts export" in infer("--prompts-dir", "typo", "hi", status=1).stderr


@pytest.mark.parametrize(("command", "status", "answer"), [("git log | head", 0, "allowed"), ("touch a", 1, "ask")])
def test_validate_says_what_each_mode_would_do_and_runs_nothing(infer, workspace, command, status, answer):
    rows = [line.split()[:2] for line in infer("tools", "validate", command, status=status).stdout.splitlines()]
    assert ["standard", f"{answer}:"] in rows
    assert ["auto", "allowed:"] in rows
    assert not (workspace / "a").exists()


def test_what_a_tool_changed_can_be_undone(infer, workspace):
    file = write(workspace / "a.txt", "old")
    infer("tools", "execute", "MultiEdit", '{"path": "a.txt", "edits": [{"old_string": "old", "new_string": "new"}]}')
    assert file.read_text() == "new"
    infer("undo")
    assert file.read_text() == "old"


def test_delete_with_force_accepts_a_missing_path(infer):
    assert "nothing to delete" in infer("tools", "execute", "Delete", '{"path": "nope", "force": true}').stdout
