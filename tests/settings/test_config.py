import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.host.files.documents import parse_mapping
from infer.host.settings import yaml_text
from support.command import write

COMMENTED = """\
# top
agent:
    model: old  # why
    system_prompt: |
      one
      # two

# about the sandbox
sandbox:
  allow:
  - a
  - b
  # about the network
  network: false
models: {fast: {model: m}}
tools:
# the end"""


@pytest.fixture(autouse=True)
def _no_model_variables(infer):
    infer.without_model()


def test_set_get_show_and_unset_in_the_short_form(infer):
    assert infer("config", "set", "model", "gemma4:latest").stdout == "model=gemma4:latest\n"
    assert infer("config", "get", "agent.model").stdout == "gemma4:latest\n"
    assert infer("config", "show").stdout == "profile=(none)\nurl=\nmodel=gemma4:latest\napi_key=\n"
    infer("config", "unset", "model")
    assert infer("config", "get", "model").stdout == "\n"


def test_set_writes_to_the_project_unless_told_otherwise_or_the_value_is_secret(infer, home, workspace):
    infer("init")
    infer("config", "set", "sandbox.allow", "gh *,npm *")
    infer("config", "set", "agent.max_turns", "7", "--userspace")
    shown = infer("config", "set", "api_key", "hunter2").stdout
    assert (workspace / ".infer/config.yaml").read_text().endswith('\nsandbox:\n  allow: ["gh *", "npm *"]\n')
    assert (home / ".infer/config.yaml").read_text() == "agent:\n  max_turns: 7\napi_key: hunter2\n"
    assert (home / ".infer/config.yaml").stat().st_mode & 0o777 == 0o600
    for words in (["show"], ["show", "--sources"], ["get"], ["get", "api_key"], ["get", "--format", "json"]):
        shown += infer("config", *words).stdout
    assert "hunter2" not in shown
    assert json.loads(infer("config", "get", "sandbox", "--format", "json").stdout)["allow"] == ["gh *", "npm *"]


def test_edits_keep_comments_layout_and_line_ends(infer):
    path = infer.configure(COMMENTED.replace("\n", "\r\n"))
    infer("config", "set", "model", "new")
    infer("config", "set", "sandbox.allow", "c")
    infer("config", "unset", "prompts.agent.system_prompt")
    expected = COMMENTED.replace("old", "new").replace("\n  - a\n  - b", " [c]")
    expected = expected.replace("    system_prompt: |\n      one\n      # two\n", "")
    assert path.read_bytes().decode() == expected.replace("\n", "\r\n")


@given(
    st.sampled_from(["agent", "sandbox", "models", "tools", "new"]),
    st.lists(st.sampled_from(["model", "system_prompt", "allow", "fast", "gpt-4.1"]), min_size=1, max_size=3),
    st.text() | st.integers() | st.booleans() | st.lists(st.text()) | st.dictionaries(st.text(max_size=20), st.text()),
)
def test_any_value_reads_back_as_it_was_set_and_can_be_removed(section, names, value):
    spelling = (section, *names)
    text = yaml_text.put(COMMENTED, spelling, value)
    found = parse_mapping(Path("config.yaml"), text)
    for name in spelling:
        found = found[name]
    assert found == value
    text = yaml_text.remove(text, spelling)
    assert parse_mapping(Path("config.yaml"), text)
    assert all(comment in text for comment in ("# top", "# about the sandbox", "# about the network", "# the end"))


def test_an_edit_that_would_reach_other_entries_through_an_anchor_is_refused(infer):
    text = "models:\n  a: &base\n    model: m\n  b: *base\n"
    path = infer.configure(text)
    assert "by hand" in infer("config", "set", "models.b.model", "n", status=1).stderr
    assert path.read_text() == text


def test_an_edit_keeps_a_projects_file_private(infer):
    (path := write(infer.workspace / ".infer/agents.yaml", "# mine\n")).chmod(0o600)
    infer("trust")
    infer("agents", "add", "a", "http://localhost:1")
    assert ("agents:" in path.read_text(), path.stat().st_mode & 0o777) == (True, 0o600)


@pytest.mark.parametrize("form", ["[%s]", "{<<: [%s]}"])
def test_aliases_that_multiply_are_refused(infer, form):
    lines = (f"a{n}: &a{n} " + form % ", ".join([f"*a{n - 1}"] * 9) for n in range(1, 20))
    write(infer.workspace / ".infer/config.yaml", "\n".join(["a0: &a0 {x: 1}", *lines]))
    assert "aliases repeat too much" in infer("hi", status=1, timeout=20).stderr


def test_a_key_goes_to_the_file_of_its_section_if_there_is_one(infer):
    path = infer.configure("# mine\n", "prompts.yaml")
    infer("config", "set", "agent.system_prompt", "Be brief.")
    assert path.read_text() == '# mine\nagent:\n  system_prompt: "Be brief."\n'


def test_bad_keys_values_and_verbs_change_nothing(infer, home):
    assert "agent.model?" in infer("config", "set", "agent.modell", "x", status=1).stderr
    assert "whole number" in infer("config", "set", "agent.max_turns", "x", status=2).stderr
    assert "set KEY VALUE" in infer("config", "set", "model", status=2).stderr
    assert "profile list" in infer("config", "profile", status=2).stderr
    assert not (home / ".infer/config.yaml").exists()


def test_a_file_with_invalid_values_can_be_repaired(infer):
    path = infer.configure("agent: {max_turns: many}\nsandbox: {network: perhaps}\nstray: 1\n")
    assert "agent.max_turns must be" in infer("config", "get", "model", status=1).stderr
    assert "sandbox.network must be" in infer("config", "set", "agent.max_turns", "3").stderr
    infer("config", "unset", "sandbox.network")
    infer("config", "unset", "stray")
    assert path.read_text() == "agent: {max_turns: 3}\n"


def test_unset_reaches_json_files_and_set_says_what_overrides_it(infer, home):
    path = write(home / ".config/infer/config.json", '{"model": "m", "url": "u"}')
    infer("config", "unset", "agent.model")
    assert json.loads(path.read_text()) == {"url": "u"}
    assert "variable overrides it" in infer("config", "set", "model", "a", env={"INFER_MODEL": "b"}).stderr


def test_edits_made_at_once_all_survive(infer):
    for process in [infer.start("config", "set", f"models.m{n}.model", n) for n in range(4)]:
        process.communicate()
    assert len(json.loads(infer("config", "get", "models", "--format", "json").stdout)) == 4


def test_a_profile_is_added_used_edited_and_removed(infer):
    infer("config", "profile", "add", "work", "--url", "u", "--api-key", "hunter2")
    infer("config", "profile", "add", "work", "--url", "v", status=1)
    infer("config", "use", "work")
    infer("config", "profile", "edit", "work", "--model", "m")
    assert infer("config", "profile", "list").stdout == "work (active)\n"
    assert infer("config", "profile", "show", "work").stdout == "url=u\napi_key=********\nmodel=m\n"
    assert infer("config", "show").stdout == "profile=work\nurl=u\nmodel=m\napi_key=********\n"
    infer("config", "use", "--none")
    assert infer("config", "get", "url").stdout == "\n"
    infer("config", "use", "work")
    infer("config", "profile", "rm", "work")
    assert infer("config", "show").stdout.startswith("profile=(none)")
    assert "no profile work" in infer("config", "use", "work", status=1).stderr


def test_init_never_overwrites(infer, home, workspace):
    path = write(workspace / ".infer/config.yaml", "# mine\n")
    infer("init")
    infer("init", "--userspace")
    assert path.read_text() == "# mine\n"
    assert "tmp/" in (workspace / ".infer/.gitignore").read_text()
    assert (home / ".infer/config.yaml").stat().st_mode & 0o777 == 0o600
    assert infer("config", "show").stderr == ""


def test_env_lists_provider_keys_and_keeps_them_out_of_git(infer, workspace):
    write(workspace / ".gitignore", "build")
    infer("env")
    infer("env", status=1)
    infer("env", "--overwrite")
    assert "\nOPENAI_API_KEY=\n" in (workspace / ".env.example").read_text()
    assert (workspace / ".gitignore").read_text() == "build\n.env\n"
