import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pexpect
import pytest

from infer.host.sandbox.backend import find_backend
from infer.host.settings.load import load
from infer.rules.permission.coverage import parts_to_grant, prefix_of
from infer.rules.permission.remembered import Remembered
from support.command import need, read_jsonl, write
from support.model import bash

PROBE = """#!/bin/bash
(exec 3<>/dev/tcp/127.0.0.1/{port}) 2>/dev/null && echo online || echo offline
cat {home}/.ssh/key 2>/dev/null || echo confined
"""
CONFINED, ONLINE, LIFTED = ["offline", "confined"], ["online", "confined"], ["online", "lifted"]


@pytest.fixture(params=["bubblewrap", "landlock"])
def gh(request, infer, model, home, workspace):
    """A program called `gh` that says how far out of the sandbox it is."""
    infer.configure({"sandbox": {"backend": request.param}})
    need(find_backend(load(workspace, infer.env, {})), f"{request.param} does not work here")
    write(home / ".ssh/key", "lifted\n")
    write(workspace / "bin/gh", PROBE.format(port=model.server_port, home=home)).chmod(0o755)
    infer.env["PATH"] = f"{workspace}/bin:{infer.env['PATH']}"


def reach(model):
    return [result.split()[:2] for result in model.results]


def answer(infer, *replies):
    """What the terminal showed."""
    shown = ""
    with infer.on_terminal("go") as terminal:
        for reply in replies:
            terminal.expect(r"\[n\]o")
            shown += terminal.before
            terminal.sendline(reply)
        terminal.expect(pexpect.EOF)
        shown += terminal.before
    assert terminal.exitstatus == 0, shown
    return shown


def test_the_network_step_opens_only_the_network(gh, infer, model):
    model.play(bash("gh", escalate="network"), bash("gh"))
    assert "use the network?" in answer(infer, "y")
    assert reach(model) == [ONLINE, CONFINED]


def test_the_full_step_lifts_the_sandbox_for_one_command(gh, infer, model):
    model.play(bash("gh", escalate="full"), bash("gh"), bash("gh", escalate="full"))
    assert "no sandbox at all?" in answer(infer, "y", "n")
    assert reach(model)[:2] == [LIFTED, CONFINED]
    assert "the user said no" in model.results[2]


def test_always_holds_for_that_prefix_step_and_project_until_revoked(gh, infer, model, home, tmp_path):
    def status(command, step="network", **options):
        model.play(bash(command, escalate=step))
        return infer("go", status=None, **options).returncode

    model.play(bash("gh pr list", escalate="network"))
    answer(infer, "a")
    assert status("gh pr list --all") == 0
    assert reach(model) == [ONLINE]
    (tmp_path / "other").mkdir()
    assert status("gh pr merge") == status("gh pr list", "full") == status("gh pr list", cwd=tmp_path / "other") == 3
    assert (home / ".infer/grants.jsonl").stat().st_mode & 0o777 == 0o600
    write(home / ".infer/grants.jsonl", "")
    assert status("gh pr list") == 3


def test_a_pattern_grants_the_step_asked_for_and_never_more(gh, infer, model):
    model.play(bash("gh"), bash("gh", escalate="network"), bash("cd bin && gh pr list 2>&1 | head -5", escalate="full"))
    infer("--allow", "gh *", "go")
    assert reach(model) == [CONFINED, ONLINE, LIFTED]


def test_allow_network_does_not_grant_the_full_step(gh, infer, model):
    model.play(bash("gh", escalate="network"), bash("gh", escalate="full"))
    infer("--allow-network", "go", status=3)
    assert reach(model) == [ONLINE, ["Not", "run:"]]


def test_no_sandbox_grants_everything(gh, infer, model):
    model.play(bash("gh"), bash("gh", escalate="full"))
    infer("--no-sandbox", "go")
    assert reach(model) == [LIFTED, LIFTED]


@pytest.mark.parametrize("grant", [(), ("--allow", "gh *"), ("--no-sandbox",)])
def test_no_network_beats_every_grant(gh, infer, model, workspace, grant):
    Remembered(load(workspace, infer.env, {})).add("full", ["gh"])
    model.play(bash("gh", escalate="network"), bash("gh", escalate="full"))
    assert "drop --no-network" in infer("--no-network", *grant, "go", status=3).stderr
    assert reach(model) == [["Not", "run:"]] * 2


def test_every_part_of_a_line_must_be_covered(gh, infer, model, workspace):
    lines = [f"gh {joint} touch made" for joint in ("&&", ";", "|", "&", "\n")]
    lines += ["gh $(touch made)", "gh > made", "gh | sort -o made", "gh | cat ~/.ssh/key", "gh < ~/.ssh/key"]
    lines += ["PATH=. gh", "cd .. && gh", "cd link && gh", "cd && gh", "gh 'open", "X=1"]
    (workspace / "link").symlink_to(workspace.parent)
    model.play(*(bash(line, escalate="full") for line in lines))
    infer("--allow", "gh *", "-n", "30", "go", status=3)
    assert reach(model) == [["Not", "run:"]] * len(lines)
    assert not (workspace / "made").exists()


@pytest.mark.parametrize(
    ("command", "step", "flags"),
    [
        ("gh pr list", "network", "--allow-network"),
        ("gh pr list | head", "full", "--allow 'gh pr list *'"),
        ("bash -c gh", "full", "--no-sandbox"),
        ("gh $GH_TOKEN", "network", "--allow-network --pass-env GH_TOKEN"),
    ],
)
def test_a_refusal_names_flags_that_help(gh, infer, model, workspace, command, step, flags):
    infer.env["GH_TOKEN"] = "token-for-the-tests"
    model.play(bash(command, escalate=step))
    assert f"pass {flags}\n" in infer("-S", "log.jsonl", "go", status=3).stderr
    assert flags in model.results[0]
    assert any(entry.get("refused") == "unattended" for entry in read_jsonl(workspace / "log.jsonl"))
    model.play(bash(command, escalate=step))
    infer(*shlex.split(flags), "go")
    assert reach(model)[0][0] == "online"


def test_a_project_cannot_grant_itself_anything(gh, infer, model, workspace):
    write(workspace / ".infer/grants.jsonl", json.dumps({"project": str(workspace), "step": "full", "prefix": "gh"}))
    write(workspace / ".infer/config.yaml", "sandbox: {allow: ['gh *'], network: true}")
    model.play(bash("gh", escalate="network"))
    infer("go", status=3)
    assert reach(model) == [["Not", "run:"]]


def test_with_no_working_sandbox_every_command_needs_a_yes(infer, model, workspace):
    infer.configure({"sandbox": {"backend": "bubblewrap"}})
    write(workspace.parent / "bin/bwrap", "#!/bin/sh\necho no user namespaces >&2; exit 1").chmod(0o755)
    infer.env["PATH"] = f"{workspace.parent}/bin:{infer.env['PATH']}"
    model.play(bash("touch made"))
    assert "--no-sandbox" in infer("--allow", "touch *", "go", status=3).stderr
    assert not (workspace / "made").exists()
    model.play(bash("touch made"))
    assert "no user namespaces" in answer(infer, "y")
    assert (workspace / "made").exists()


@pytest.mark.parametrize(
    ("line", "prefix"),
    [
        ("npm install left-pad", "npm install"),
        ("npm run build -- -w", "npm run build"),
        ("git push origin main", "git push"),
        ("curl -s localhost", "curl"),
        ("python3 -m pip install x", "python3 -m pip install"),
        *((line, "") for line in ("python3 x.py", "/bin/sh go", "sudo apt update", "git -c a=b push", "$x y")),
        *((line, "") for line in ("uv run python x.py", "npm run", "env gh", "npm $x")),
    ],
)
def test_always_is_offered_only_for_a_prefix_that_names_an_action(workspace, line, prefix):
    assert list(map(prefix_of, parts_to_grant(line, workspace))) == [prefix]


def test_answers_given_at_once_are_all_kept_and_stray_lines_survive(home, workspace):
    remembered = Remembered(load(workspace, {"HOME": str(home)}, {}))
    write(remembered.path, "\ufeffmy note\r\n[1]\r\n")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: remembered.add("network", [f"tool{number}"]), range(24)))
    assert len(remembered.grants()) == 24
    assert remembered.path.read_text().startswith("my note\n")
