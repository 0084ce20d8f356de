"""Ordinary work passes inside the default sandbox."""

import functools
import http.server
import json
import os
import shutil
import sys
import tarfile
import threading

import pytest

from support.command import need, write
from support.shell import PATH, git, repository

pytest_plugins = ["support.shell"]


def with_program(name):
    need(shutil.which(name), f"{name} is not installed")
    rustup = os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")
    return {"PATH": f"{os.path.dirname(shutil.which(name))}:{PATH}", "RUSTUP_HOME": rustup}


def test_pytest(sh, workspace):
    write(workspace / "test_it.py", "import multiprocessing\ndef test(tmp_path): multiprocessing.Lock()")
    assert "1 passed" in sh.ok(f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest --basetemp $(mktemp -d)")


def test_cargo_test(converse, workspace):
    write(workspace / "Cargo.toml", '[package]\nname = "it"\nversion = "0.1.0"\nedition = "2021"')
    write(workspace / "src/lib.rs", "#[test] fn works() {}")
    assert "1 passed" in converse(env=with_program("cargo")).ok("cargo test --lib")


def test_npm_installs_with_one_network_grant_and_tests_with_none(converse, workspace, tmp_path):
    sh = converse(env=with_program("npm") | {"npm_config_update_notifier": "false"})
    write(tmp_path / "package/package.json", '{"name": "dep", "version": "1.0.0"}')
    write(tmp_path / "package/index.js", "console.log('from dep')")
    with tarfile.open(tmp_path / "dep.tgz", "w:gz") as archive:
        archive.add(tmp_path / "package", "package")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        project = {"dependencies": {"dep": f"{url}/dep.tgz"}, "scripts": {"test": "node -r dep -e 0"}}
        write(workspace / "package.json", json.dumps(project))
        sh.ok(f"npm install --no-audit --registry {url}", escalate="network")
        server.shutdown()
    assert "from dep" in sh.ok("npm test")


@pytest.mark.parametrize("place", ["work", "work/sub", "linked"])
def test_git_commits_from_the_root_a_subfolder_and_a_worktree(converse, workspace, tmp_path, place):
    git(repository(workspace), "worktree", "add", tmp_path / "linked")
    folder = write(tmp_path / place / "new", "text").parent
    converse(folder=folder).ok("git add -A && git commit -m Second")
    assert git(folder, "show", "--name-only", "--format=%s").split() == ["Second", f"{place}/new".partition("/")[2]]


def test_git_init(sh, workspace):
    assert "Initialized" in sh.ok("git init")
    sh.ok("git -c user.name=Test -c user.email=test@example.com commit --allow-empty -m First")


def test_a_server_started_in_one_command_answers_the_next(sh, workspace):
    write(workspace / "page", "served")
    sh.ok(f"{sys.executable} -u -m http.server -b 127.0.0.1 0 > log &")
    port = sh.ok(r"until grep -oP 'port \K\d+' log 2>/dev/null; do sleep .02; done", timeout=20)
    assert sh.ok(f"curl -sS 127.0.0.1:{port}/page") == "served"
