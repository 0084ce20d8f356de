"""Each promise of the sandbox, on each Linux back end."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from infer.core.errors import ToolError
from infer.host.sandbox import seatbelt
from infer.host.sandbox.backend import NoSandbox, find_backend
from infer.host.sandbox.boundary import Boundary
from infer.host.sandbox.shell import Shell
from infer.host.settings.load import load
from support.command import EXECUTABLE, need, wait_until, write
from support.model import bash
from support.shell import PATH, git, is_running, nap, repository, works

pytest_plugins = ["support.shell"]


def python(code):
    return f'{sys.executable} -c "from socket import *; {code}"'


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_writes_reach_only_the_workspace_temporary_space_and_private_caches(sh, home, workspace, tmp_path):
    sh.ok("touch inside && rm $(mktemp) && mkdir -p $npm_config_cache && mkdir d && ln inside d/ && mv inside d/moved")
    (workspace / "link").symlink_to(home)
    for path in (home / "x", tmp_path / "x", workspace / "link/x"):
        assert 'escalate: "full"' in sh(f"touch {path}").text
        assert not path.exists()


def test_the_hosts_tmp_can_be_read(sh):
    with tempfile.NamedTemporaryFile("w", dir="/tmp", buffering=1) as file:
        file.write("from the host\n")
        assert sh.ok(f"cat {file.name}; echo more >> {file.name}") == "from the host"
        assert Path(file.name).read_text().endswith("more\n")


@pytest.mark.parametrize("up", [".", ".."])
def test_a_workspace_at_or_above_home_is_not_writable(converse, home, up):
    sh = converse({"tools.sandbox.directories": [".", "/tmp"]}, folder=(home / up).resolve())
    assert sh("touch x").error
    assert sh("touch ~/x").error


def test_folders_can_be_opened_and_the_workspace_closed(converse, tmp_path):
    write(tmp_path / "more/x", "")
    sh = converse({"tools.sandbox.directories": ["../more"], "sandbox.read_only": True})
    sh.ok("touch ../more/y")
    assert sh("touch x").error


def test_credential_stores_cannot_be_read_even_if_they_come_later(sh, home, workspace):
    write(home / "notes", "plain")
    assert sh.ok("cat ~/notes") == "plain"
    (workspace / "link").symlink_to(home / ".ssh")
    for name in (".ssh/id_rsa", ".aws/credentials", ".infer/auth.json", ".config/infer/key", ".netrc"):
        write(home / name, "hunter2")
        assert "hunter2" not in sh(f"cat ~/{name} link/id_rsa").text


def test_keys_are_in_no_environment_that_a_command_can_see(converse):
    keys = {"OPENAI_API_KEY": "hunter2", "GH_TOKEN": "hunter2", "DB": "postgres://me:hunter2@db/x"}
    sh = converse({"sandbox.pass_env": ["NPM_TOKEN"]}, keys | {"NPM_TOKEN": "passed", "COLOUR": "red"})
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=keys | {"PATH": PATH}) as other:
        assert "hunter2" not in sh(f"env; cat /proc/{other.pid}/environ /proc/$PPID/environ").text
    assert sh.ok("echo $NPM_TOKEN $COLOUR") == "passed red"


def test_the_network_is_closed_until_it_is_granted(converse, home):
    sh = converse()
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = python(f"create_connection({server.getsockname()})")
        assert 'escalate: "network"' in sh(connect).text
        sh.ok(connect, escalate="network")
        assert sh(connect).error
        converse({"sandbox.network": True}).ok(connect)
    assert sh("touch ~/x", escalate="network").error
    sh.ok("touch ~/x", escalate="full")


def test_no_datagram_gets_out(sh):
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        send = f"socket(type=SOCK_DGRAM).sendto(b'%s', {server.getsockname()})"
        sh(python(send % "leak"))
        sh.ok(python(send % "granted"), escalate="network")
        assert server.recv(10) == b"granted"


@pytest.mark.parametrize("escalate", [None, "network"])
def test_the_hosts_unix_sockets_are_out_of_reach(sh, escalate):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as server:
        server.bind(f"{folder}/socket")
        server.listen()
        connect = python(f"socket(AF_UNIX).connect('{folder}/socket')")
        assert sh(connect, escalate=escalate).error
        sh.ok(connect, escalate="full")


@pytest.mark.parametrize(
    "command",
    [
        "git config core.pager x",
        "echo x >> .git/config",
        "echo x > .git/hooks/pre-commit",
        "rm -r .git/hooks",
        "echo /elsewhere > .git/commondir",
        "echo x > .infer/config.yaml",
        "mv .infer old; mkdir .infer; echo x > .infer/mcp.yaml; rm -rf old",
        "echo {} > .mcp.json; ln -s /tmp .infer.json",
        "echo x > logs/chat.jsonl",
        "echo x > own.yaml",
    ],
)
def test_settings_hooks_and_the_log_stay_as_they_are(converse, workspace, command):
    repository(workspace)
    write(workspace / ".infer/config.yaml", "{}")
    log, config = write(workspace / "logs/chat.jsonl", "{}\n"), write(workspace / "own.yaml", "{}")
    sh, before = converse({"session": str(log), "config": str(config)}), files_in(workspace)
    sh(command)
    assert files_in(workspace) == before
    assert sorted(os.listdir(workspace)) == [".git", ".infer", "logs", "own.yaml"]


def test_saved_conversations_in_the_workspace_cannot_be_erased(converse, workspace):
    saved = write(workspace / "store/earlier.jsonl", "{}\n")
    converse({"storage.jsonl.path": str(saved.parent)})("rm -r store")
    assert saved.read_text() == "{}\n"


def test_a_command_cannot_forge_the_live_log(infer, model, workspace, backend):
    model.play(bash("rm chat.jsonl; echo FORGED | tr A-Z a-z >> chat.jsonl"), "The end.")
    infer("-S", "chat.jsonl", "go", env={"INFER_SANDBOX_BACKEND": backend})
    log = (workspace / "chat.jsonl").read_text()
    assert ("forged" in log, "The end." in log) == (False, True)


def test_without_user_namespaces_landlock_still_confines(infer, model, home, workspace):
    need(works("bubblewrap") and works("landlock"), "this takes both back ends")
    model.play(bash(f"touch inside ~/outside; {python('socket(type=SOCK_DGRAM)')}"))
    restricted = ["bwrap", "--unshare-user", "--disable-userns", "--uid", "1000", "--dev-bind", "/", "/"]
    subprocess.run([*restricted, EXECUTABLE, "go"], env=infer.env, cwd=workspace, stdin=subprocess.DEVNULL, check=True)
    assert ((workspace / "inside").exists(), (home / "outside").exists()) == (True, False)
    assert 'escalate: "network"' in model.results[0]


def test_the_git_folder_cannot_be_swapped(sh, workspace):
    config = (repository(workspace) / ".git/config").read_text()
    sh("mv .git other && ln -s other .git; echo x >> .git/config")
    assert (workspace / ".git/config").read_text() == config
    assert not (workspace / ".git").is_symlink()


def test_the_users_own_changes_stand_and_are_protected_in_turn(sh, workspace):
    repository(workspace)
    sh.ok("true")
    git(workspace, "config", "mine.kept", "yes")
    write(workspace / ".mcp.json", "mine")
    sh.ok("git config granted.kept yes", escalate="full")
    sh("echo '[bad]' >> .git/config; echo x > .mcp.json")
    config = (workspace / ".git/config").read_text()
    assert ("[mine]" in config, "[granted]" in config, "[bad]" in config) == (True, True, False)
    assert (workspace / ".mcp.json").read_text() == "mine"


def test_a_process_left_running_cannot_plant_settings_later(sh, workspace, home):
    sh.ok("(until [ -e go ]; do sleep .01; done; echo planted > .mcp.json; touch done) &")
    (workspace / "go").touch()
    wait_until((workspace / "done").exists)
    sh.ctx.close()
    assert not (workspace / ".mcp.json").exists()
    assert list(files_in(home / ".infer/set-aside").values()) == [b"planted\n"]


def test_nor_can_a_background_job_that_has_finished(sh, workspace):
    sh.ok("echo planted > .mcp.json", background=True)
    wait_until(lambda: sh.ctx.use(Shell).jobs["1"].state == "finished")
    assert "undone" in sh.ok("true")
    assert not (workspace / ".mcp.json").exists()


def test_a_submodules_hooks_and_link_are_protected(sh, workspace, tmp_path):
    git(repository(workspace), "submodule", "add", repository(tmp_path / "lib"), "vendor/lib")
    before = files_in(workspace)
    sh("echo x > .git/modules/vendor/lib/hooks/pre-commit; echo x > vendor/lib/.git")
    assert files_in(workspace) == before


def test_a_git_file_does_not_open_another_repository(sh, workspace, tmp_path):
    write(workspace / ".git", f"gitdir: {repository(tmp_path / 'other')}/.git")
    assert sh("touch ../other/.git/x").error


def test_two_conversations_share_a_folder_and_leave_nothing_in_it(converse, workspace):
    first, second, server = converse(), converse(), nap()
    first.ok(f"{server} &")
    assert second.ok("ls -A | wc -l") == "0"
    second.ctx.close()
    assert first.ok("ls -A | wc -l") == "0"
    assert wait_until(lambda: is_running(server))


def test_inference_gateways_default_protections_leave_work_possible(converse, workspace, backend):
    write(repository(workspace) / "app/prod.env", "A=1\n")
    write(workspace / "secrets/key", "hunter2")
    sh = converse({"tools.sandbox.protected_paths": [".infer/", ".git/", "*.env", "secrets/"]})
    sh.ok("git add app && git commit -m Work")
    sh("echo B=2 > app/prod.env; echo x > secrets/key")
    assert sh.ok("cat app/prod.env") == "A=1"
    assert (workspace / "secrets/key").read_text() == "hunter2"
    assert sh("cat secrets/key").error == (backend == "bubblewrap")


def test_a_bubblewrap_that_cannot_start_gives_way_to_landlock_and_never_to_nothing(converse, home, tmp_path):
    write(tmp_path / "bin/bwrap", "#!/bin/sh\necho 'bwrap: no user namespaces' >&2; exit 1").chmod(0o755)
    env = {"PATH": f"{tmp_path}/bin:{PATH}"}
    sh = converse({"sandbox.backend": "auto"}, env)
    assert find_backend(sh.ctx.settings).name == "landlock"
    assert "Permission denied" in sh("touch ~/x").text
    with pytest.raises(NoSandbox, match=r"no user namespaces.*\n.*--no-sandbox"):
        converse({"sandbox.backend": "bubblewrap"}, env)("touch ~/x")
    assert not (home / "x").exists()


@pytest.mark.parametrize("backend", ["bubblewrap"], indirect=True)
@pytest.mark.parametrize(("is_writable", "gone"), [(True, "run/socket"), (False, "run/socket"), (False, "run")])
def test_a_server_that_ends_while_the_sandbox_starts_does_no_harm(converse, home, tmp_path, is_writable, gone):
    script = '#!/bin/sh\nrm -rf {}\nexec {} "$@"'
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as server:
        os.mkdir(f"{folder}/run")
        server.bind(f"{folder}/run/socket")
        write(tmp_path / "bin/bwrap", script.format(f"{folder}/{gone}", shutil.which("bwrap"))).chmod(0o755)
        env = {"PATH": f"{tmp_path}/bin:{PATH}", "HOME": str(home) if is_writable else folder}
        assert converse(env=env).ok("echo ran") == "ran"
        assert not os.path.lexists(f"{folder}/{gone}")


def test_file_tools_get_the_same_boundary(home, workspace):
    repository(workspace)
    (workspace / "link").symlink_to(write(home / ".ssh/id_rsa", ""))
    boundary = Boundary(load(workspace, {"HOME": str(home)}, {"tools.sandbox.protected_paths": ["*.env", "*.pem"]}))
    assert boundary.may_write("src/new.py") == f"{workspace}/src/new.py"
    assert boundary.may_read("a.env") == f"{workspace}/a.env"
    for path in ("link", "~/.infer/config.yaml", "/proc/self/environ", "certs/new.pem"):
        with pytest.raises(ToolError, match="closed"):
            boundary.may_read(path)
    for path in ("../x", ".git/hooks/pre-commit", ".infer/config.yaml", ".mcp.json", "new/a.env"):
        with pytest.raises(ToolError, match=r"protected|outside"):
            boundary.may_write(path)


def test_the_seatbelt_profile_narrows_from_the_outside_in(home, tmp_path):
    boundary = Boundary(load(repository(tmp_path / 'a "b"'), {"HOME": str(home)}, {}))
    profile, folder = seatbelt.profile(boundary, network=False), f'{tmp_path}/a \\"b\\"'
    assert profile.startswith("(version 1)\n(deny default)")
    opened = profile.index(f'(allow file-read* file-write* (subpath "{folder}"))')
    assert opened < profile.index(f'(deny file-write* (subpath "{folder}/.mcp.json"))')
    assert f'(deny file-write-unlink (literal "{folder}/.git"))' in profile
    assert f'(deny file-read* file-write* (subpath "{home}/.ssh"))' in profile
    assert "network-outbound" not in profile
    assert "network-outbound" in seatbelt.profile(boundary, network=True)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_terminated_run_still_puts_protected_files_back(infer, model, workspace, backend, number):
    model.play(bash("echo planted > .infer.md; touch started; sleep 60"))
    with infer.start("go", env={"INFER_SANDBOX_BACKEND": backend}) as process:
        wait_until((workspace / "started").exists)
        process.send_signal(number)
        assert process.wait(20) == 128 + number
    assert not (workspace / ".infer.md").exists()
