"""Everything in examples/, used as its README says."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support.command import EXECUTABLE, need, write
from support.model import LAST_WORD, bash, call

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(infer):
    need(shutil.which("jq"), "jq is not installed")
    env = infer.environment({"PATH": f"{Path(EXECUTABLE).parent}:{infer.env['PATH']}"})

    def run(*command, status=0):
        done = subprocess.run(
            command, env=env, cwd=infer.workspace, input="", capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stderr
        return done

    return run


def test_a_script_words_a_commit_message(run, model, workspace):
    run("git", "init")
    assert "Nothing is staged" in run(EXAMPLES / "commit-message.sh", status=1).stderr
    run("git", "add", write(workspace / "notes.txt", "a new line\n"))
    model.play("Add the notes")
    assert run(EXAMPLES / "commit-message.sh").stdout == "Add the notes\n"
    assert b"+a new line" in model.requests[0].raw


def test_a_script_picks_out_the_urgent_requests(run, model, workspace):
    requests = write(workspace / "requests.txt", "Nice logo\nThe site is down\n")
    model.play(then=lambda seen: f'{{"urgent": {str(b"site is down" in seen.raw).lower()}, "reason": "an outage"}}')
    assert run(EXAMPLES / "triage.sh", requests).stdout == "The site is down (an outage)\n"


def test_a_rule_limits_a_tool_in_the_python_api(run, model):
    model.play(call("refund", order=17, euros=80), call("refund", order=17, euros=30))
    assert run(sys.executable, EXAMPLES / "refunds.py", "Refund order 17").stdout == LAST_WORD + "\n"
    assert model.results == ["A refund of over 50 euros needs a manager.", "Refunded 30.00 euros on order 17."]


def test_the_plugin_adds_a_tool_and_a_slash_command(infer, model, tmp_path):
    site = shutil.copytree(EXAMPLES / "plugin", tmp_path / "site")
    ((group, entries),) = tomllib.loads((site / "pyproject.toml").read_text())["project"]["entry-points"].items()
    write(
        site / "infer_dice-1.0.dist-info/entry_points.txt", "\n".join([f"[{group}]", *map("=".join, entries.items())])
    )
    model.play(call("roll", sides=1))
    done = infer("repl", stdin="/roll 1\n/roll 0\nroll for me\n", env={"PYTHONPATH": str(site)}, status=None)
    assert "You rolled 1." in done.stdout
    assert "Usage: /roll" in done.stderr
    assert model.results == ["1"]


def test_the_hook_guards_lock_files(infer, model, workspace):
    need(shutil.which("jq"), "jq is not installed")
    infer.configure((EXAMPLES / "hooks.yaml").read_text(), "hooks.yaml")
    model.play(call("write", path="uv.lock", content="x"), call("write", path="notes.txt", content="x"))
    infer("agent", "write both")
    assert "Run the package manager" in model.results[0]
    assert [path.name for path in workspace.iterdir()] == ["notes.txt"]


def test_the_skill_is_loaded_and_its_script_runs(infer, run, model):
    commit = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m")
    for step in (("git", "init"), (*commit, "Released"), ("git", "tag", "v1"), (*commit, "Not yet released")):
        run(*step)
    model.play(bash(str(EXAMPLES / "skills/changelog/unreleased.sh")))
    infer("agent", "--skills-dir", EXAMPLES / "skills", "/changelog write the notes")
    assert b"Leave out what no user would notice" in model.requests[0].raw
    assert model.results[0].strip() == "- Not yet released"
