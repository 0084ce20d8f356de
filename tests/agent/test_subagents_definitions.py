import pytest

from infer.core.errors import InferError
from infer.host.files.frontmatter import read_frontmatter
from support.command import write
from support.model import call

REVIEWER = (
    "\ufeff---\r\nname: reviewer\r\ndescription: Use when: code changed\r\ntools: Read, Grep\r\n---\r\nReview.\r\n"
)
CAPABLE = """---
id: scout
name: The Scout
model: small
capabilities:
  tool: {allow: ["g*", read], deny: [glob]}
---
Look around.
"""


@pytest.mark.parametrize(
    ("text", "fields", "body"),
    [
        ("No front matter\n---\n", {}, "No front matter\n---"),
        ("---\n---\nBody", {}, "Body"),
        (
            "---\na: [1]\nb: |\n  x: y: z\nc: See: this\n---\nA\n---\nB",
            {"a": [1], "b": "x: y: z\n", "c": "See: this"},
            "A\n---\nB",
        ),
    ],
)
def test_front_matter_is_split_from_its_body(tmp_path, text, fields, body):
    assert read_frontmatter(write(tmp_path / "a.md", text)) == (fields, body)


@pytest.mark.parametrize("text", ["---\na: 1\n", "---\na: [\n---\n", "---\n- a\n---\n", b"---\n\xff\n---\n"])
def test_bad_front_matter_names_its_file(tmp_path, text):
    with pytest.raises(InferError, match=r"a\.md"):
        read_frontmatter(write(tmp_path / "a.md", text))


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [(REVIEWER, "reviewer", ("Review.", "scripted")), (CAPABLE, "the scout", ("Look around.", "small"))],
)
def test_a_definition_gives_the_prompt_the_model_and_the_tools(infer, model, text, name, expected):
    infer.configure(text, "agents/team/one.md")
    model.play(call("agent", description="work", agent=name))
    infer("agent", "go")
    child = model.requests[1]
    assert (child.messages[0]["content"], child.body["model"]) == expected
    assert child.tool_names == ["read", "grep"]


def test_the_kit_names_the_defined_agents_and_loading_it_describes_them(infer, model):
    infer.configure(REVIEWER, "agents/one.md")
    model.play(call("load_kit", name="subagents"))
    infer("agent", "go")
    assert b"other agents (reviewer)" in model.requests[0].raw
    assert b"reviewer: Use when: code changed" in model.requests[1].raw


def test_switching_agent_off_removes_the_kit(infer, model):
    infer("agent", "go", env={"INFER_TOOLS_AGENT_ENABLED": "false"})
    assert b"subagent" not in model.requests[0].raw


@pytest.mark.parametrize("text", ["Just notes", "---\nname: a\n---\n", "---\nname: a\ncapabilities: [x]\n---\nHi"])
def test_an_invalid_file_gets_a_notice(infer, text):
    path = infer.configure(text, "agents/bad.md")
    done = infer("go", env={"INFER_TOOLS_AGENT_ENABLED": "true"})
    assert f"Skipped a subagent. {path}" in done.stderr


def test_a_projects_definitions_need_trust(infer, model, workspace):
    write(workspace / ".infer/agents/one.md", REVIEWER)
    infer("agent", "go")
    infer("trust")
    infer("agent", "go")
    assert [b"(reviewer)" in request.raw for request in model.requests] == [False, True]


def test_a_file_that_the_model_could_write_names_no_new_model(infer, model, workspace):
    write(workspace / "team/one.md", CAPABLE)
    model.play(call("agent", description="work", agent="scout"))
    infer("agent", "go", env={"INFER_SUBAGENT_PATH": "team"})
    assert "has not named the model 'small'" in model.results[0]
