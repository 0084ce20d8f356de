import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from support.command import EXECUTABLE, need, write
from support.model import bash

WORKFLOW = ".github/workflows/infer.yml"
LINTERS = f"{Path('~/.cache/infer-tests/actionlint/bin').expanduser()}:{os.environ['PATH']}"
AWKWARD = '@infer fix "it" $(touch ran) `touch ran`\n\'; touch ran'
GH = """#!/bin/sh
echo "$*" >>"$RUNNER_TEMP/gh.log"
[ "$1" != api ] || echo "$PERMISSION"
"""


class Runner:
    """Runs the workflow's shell steps as GitHub does, with a `gh` that only takes notes."""

    def __init__(self, infer, folder):
        self.infer, self.folder = infer, folder
        self.git("init", "-q", "-b", "main")
        infer("repl", stdin="/init-github-action\n")
        self.jobs = YAML(typ="safe").load(infer.workspace / WORKFLOW)["jobs"]
        write(folder / "venv/bin/gh", GH).chmod(0o755)
        (folder / "venv/bin/infer").symlink_to(EXECUTABLE)
        self.env = infer.env | {"PATH": f"{folder}/venv/bin:{infer.env['PATH']}", "RUNNER_TEMP": str(folder)}
        github = {"EVENT_PATH": f"{folder}/event", "OUTPUT": f"{folder}/output", "REPOSITORY": "some/project"}
        github |= {"RUN_ID": "9", "RUN_ATTEMPT": "1", "REF_NAME": "main"}
        self.env |= {f"GITHUB_{name}": value for name, value in github.items()}

    def git(self, *words):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *map(str, words)]
        return subprocess.check_output(command, cwd=self.infer.workspace, env=self.infer.env, text=True).strip()

    def mention(self, comment=AWKWARD, kind="User", **issue):
        event = {"sender": {"login": "asker", "type": kind}, "issue": {"number": 7, "title": AWKWARD} | issue}
        write(self.folder / "event", json.dumps(event | ({"comment": {"body": comment}} if comment else {})))

    def step(self, name, cwd=None, **env):
        script = next(step["run"] for job in self.jobs.values() for step in job["steps"] if step.get("name") == name)
        command = ["bash", "-eo", "pipefail", "-c", script]
        return subprocess.run(command, cwd=cwd or self.infer.workspace, env=self.env | env, capture_output=True)

    def resolve(self):
        """The agent's job, and then the publishing one in a fresh clone."""
        self.mention()
        self.git("add", "--all")
        self.git("commit", "-qm", "Begin")
        self.git("clone", "-q", "--bare", ".", self.folder / "origin")
        self.git("clone", "-q", self.folder / "origin", self.folder / "fresh")
        self.env["GITHUB_SHA"] = self.git("rev-parse", "HEAD")
        self.step("Work on the issue").check_returncode()
        self.step("Collect the changes").check_returncode()
        return self.step("Open the pull request", cwd=self.folder / "fresh")

    def read(self, name):
        return (self.folder / name).read_text() if (self.folder / name).exists() else ""


@pytest.fixture
def runner(infer, tmp_path):
    need(shutil.which("jq"), "jq is not installed")
    return Runner(infer, tmp_path / "runner")


def test_actionlint_passes_the_workflow(runner, workspace):
    need(shutil.which("actionlint", path=LINTERS), "actionlint is not installed")
    done = subprocess.run(["actionlint"], cwd=workspace, env={"PATH": LINTERS}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_no_script_has_an_expression_and_the_agent_has_no_token(runner):
    assert not [step for job in runner.jobs.values() for step in job["steps"] if "${{" in step.get("run", "")]
    work = runner.jobs["work"]
    assert (work["permissions"], "token" in json.dumps(work).lower()) == ({"contents": "read"}, False)
    assert '"persist-credentials": false' in json.dumps(work)


def test_only_a_mention_by_a_person_with_write_access_counts(runner):
    for permission, event, allowed in (
        ("write", {}, True),
        ("admin", {"comment": None, "body": "Please,\r\n@Infer."}, True),
        ("read", {}, False),
        ("", {}, False),
        ("write", {"kind": "Bot"}, False),
        ("write", {"pull_request": {}}, False),
        ("write", {"comment": "ask @inference, @infer-bot or me@infer.example", "body": "@infer"}, False),
        ("write", {"comment": None, "body": None}, False),
    ):
        write(runner.folder / "output", "")
        runner.mention(**event)
        runner.step("Check who asks", PERMISSION=permission).check_returncode()
        assert runner.read("output") == "allowed=true\n" * allowed, event
    assert "api repos/some/project/collaborators/asker/permission" in runner.read("gh.log")


def test_a_bare_package_name_is_never_installed(runner):
    for source in ("", "infer-agent"):
        done = runner.step("Install infer", SOURCE=source)
        assert (done.returncode, b"INFER_SOURCE" in done.stdout) == (1, True)


def test_an_issue_becomes_a_pull_request(runner, model, tmp_path):
    model.play(bash("echo mended > fix.txt"), then="Mends it.")
    runner.resolve().check_returncode()
    assert "$(touch ran)" in json.dumps(model.requests[0].messages)
    assert runner.git("-C", runner.folder / "origin", "diff", "--name-only", "main", "infer/issue-7-9-1") == "fix.txt"
    assert "pr create --head infer/issue-7-9-1 --base main" in runner.read("gh.log")
    assert runner.read("body.md") == "Mends it.\n\nCloses #7\n"
    assert not list(tmp_path.rglob("ran"))


def test_an_answer_without_changes_becomes_a_comment(runner):
    runner.resolve().check_returncode()
    assert runner.read("gh.log").startswith("issue comment 7")


def test_changes_to_workflows_are_not_pushed(runner, model):
    model.play(bash("echo x > .github/CODEOWNERS"))
    assert b"changed .github/" in runner.resolve().stdout
    assert runner.git("-C", runner.folder / "origin", "branch") == "* main"


def test_a_changed_workflow_is_replaced_only_on_request(runner, infer, workspace):
    assert "up to date" in infer("repl", stdin="/init-github-action\n").stdout
    path = write(workspace / WORKFLOW, "mine")
    assert "Kept" in infer("repl", stdin="/init-github-action\n").stdout
    assert path.read_text() == "mine"
    terminal = infer.on_terminal("repl")
    for awaited, typed in ((">", "/init-github-action\r"), ("own words", "2\r")):
        terminal.expect(awaited)
        terminal.send(typed)
    terminal.expect("Wrote")
    terminal.close(force=True)
    assert "name: infer" in path.read_text()


def test_the_workflow_needs_a_repository_and_follows_no_link(infer, workspace, home):
    assert "git init" in infer("repl", stdin="/init-github-action\n", status=1).stderr
    write(workspace / ".git/HEAD", "ref: refs/heads/main")
    (workspace / ".github").symlink_to(home)
    assert "link" in infer("repl", stdin="/init-github-action\n", status=1).stderr
    assert not (home / "workflows").exists()


def test_release_notes_come_from_the_changelog(infer):
    newest = (Path(__file__).parents[2] / "CHANGELOG.md").read_text().split("\n## ")[1].strip()
    done = infer("repl", stdin=f"/release-notes\n/release-notes v{newest.split()[0]}\n/release-notes 99\n", status=1)
    assert done.stdout == f"{newest}\n" * 2
    assert "no notes for 99" in done.stderr
