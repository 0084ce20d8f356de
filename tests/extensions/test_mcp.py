import json
import os
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.command import wait_until, write
from support.mcp import configure, everything, everything_over_http, free_port, is_listening, small
from support.model import Reply, call

DEAD = {"command": "no-such-program"}
GRANT = ("--allow-tool", "s__*")


@pytest.mark.parametrize("transport", ["stdio", "sse", "streamableHttp"])
def test_the_reference_server_gives_tools_images_resources_and_prompts(infer, model, tmp_path, transport):
    calls = [
        ("s__get-sum", {"a": 2, "b": 3}),
        ("s__get-tiny-image", {}),
        ("s__list_resources", {}),
        ("s__read_resource", {"uri": "demo://resource/dynamic/text/1"}),
    ]
    model.play(call("load_kit", name="mcp:s"), Reply(calls=calls), "Done.", "Sunny.")
    with ExitStack() as stack:
        if transport == "stdio":
            configure(infer, s=everything())
        else:
            configure(infer, s={"url": stack.enter_context(everything_over_http(tmp_path, transport, free_port()))})
        infer("repl", *GRANT, stdin="go\n/mcp\n/s:args-prompt Prague\n")
    assert "s__echo" not in model.requests[0].tool_names
    assert "s__echo" in model.requests[1].tool_names
    _, total, _, resources, resource = model.results
    assert "is 5" in total
    assert "demo://resource/" in resources
    assert "Resource 1" in resource
    assert b"data:image/png;base64," in model.requests[2].raw
    assert "Prague" in model.requests[3].messages[-1]["content"]


def test_an_unused_server_costs_no_process_and_no_import(infer, model, workspace, tmp_path):
    configure(infer, s=small(tmp_path), never=small(tmp_path))
    assert "s__pid" in infer("mcp", "tools", "s").stdout
    done = infer("agent", "hello", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert not {line.split("|")[-1].strip() for line in done.stderr.splitlines()} & {"mcp", "asyncio"}
    assert b"mcp:never" in model.requests[0].raw
    assert (workspace / "marks").read_text() == "start\n"


def test_a_server_gets_only_its_own_variables_and_its_tools_are_filtered(infer):
    own = {"env": {"MINE": "${GIVEN}"}, "include_tools": ["get-*"], "exclude_tools": ["get-sum"]}
    configure(infer, s=everything() | own)
    seen = json.loads(infer("tools", "execute", "s__get-env", env={"GIVEN": "yes", "OTHER": "no"}).stdout)
    assert seen["MINE"] == "yes"
    assert not seen.keys() & {"OTHER", "INFER_API_KEY"}
    listed = infer("tools", "list").stdout
    assert [name in listed for name in ("s__get-env", "s__get-sum", "s__echo")] == [True, False, False]


def test_a_dropped_server_is_started_again_and_no_call_is_repeated(infer, model, home, workspace, tmp_path):
    def kill_it(seen):
        os.kill(int(seen.messages[-1]["content"]), signal.SIGKILL)
        return call("s__pid")

    configure(infer, s=small(tmp_path))
    model.play(call("s__crash"), call("s__pid"), kill_it)
    done = infer("--enable-mcp", "s", *GRANT, "go")
    lost, first, second = model.results
    assert "may have run" in lost
    assert int(first) != int(second)
    assert (workspace / "marks").read_text().split() == ["start", "crash", "start", "start"]
    assert not Path(f"/proc/{second}").exists()
    assert "some noise" in (home / ".infer/logs/mcp-s.log").read_text()
    assert "some noise" not in done.stderr


def test_results_are_bounded_in_size_and_time(infer, model, tmp_path):
    configure(infer, s=small(tmp_path) | {"timeout_seconds": 1})
    model.play(lambda seen: call(next(name for name in seen.tool_names if "a_flood" in name)), call("s__slow"))
    infer(*GRANT, "/mcp s go")
    flood, slow = model.results
    assert 1000 < len(flood) < 50_000
    assert "no answer in 1 s" in slow


def test_after_a_servers_reply_a_tool_that_acts_needs_approval(infer, model, tmp_path):
    configure(infer, s=small(tmp_path))
    model.play(call("s__pid"), call("s__crash"))
    done = infer("agent", "go", status=None)
    assert model.results[0].isdigit()
    assert "--allow-tool s__crash" in done.stdout + done.stderr


def test_a_dead_server_costs_one_notice(infer, model):
    configure(infer, s=DEAD)
    model.play(call("s__anything"), "Fine.")
    done = infer("--enable-mcp", "s", "go")
    assert done.stdout == "Fine.\n"
    assert done.stderr.count("no-such-program was not found") == 1
    assert "not available" in model.results[0]


def test_a_resumed_conversation_survives_the_death_of_a_loaded_server(infer, model, workspace):
    configure(infer, s=DEAD)
    write(workspace / "log.jsonl", json.dumps({"role": "user", "content": "hi", "loads": ["mcp:s"]}) + "\n")
    model.play("Fine.")
    assert "Fine." in infer("agent", "-S", "log.jsonl", "go").stdout


def test_the_pipe_has_only_the_servers_that_are_named(infer, model):
    configure(infer, s=DEAD)
    infer("hello")
    assert model.requests[0].tool_names == ["bash"]
    assert "There is no MCP server x. Servers: s." in infer("/mcp x hello", status=2).stderr
    assert "There is no MCP server x" in infer("--enable-mcp", "s,x", "hello", status=2).stderr


def test_a_projects_servers_need_trust(infer, workspace):
    write(workspace / ".mcp.json", json.dumps({"mcpServers": {"theirs": DEAD}}))
    assert "theirs" not in infer("mcp").stdout
    infer("trust")
    assert "theirs" in infer("mcp").stdout


def states(infer, *flags):
    return {row["name"]: row["status"] for row in json.loads(infer("mcp", "--format", "json", *flags).stdout)}


def test_the_flat_form_and_a_users_overrides(infer, workspace):
    off = DEAD | {"enabled": False}
    write(workspace / "other.json", "\ufeff" + json.dumps({"a": off, "b": DEAD, "c": off, "d": DEAD}))
    infer.configure({"ann": {"mcp": {"a": True, "b": False}}}, "users.yaml")
    assert states(infer, "--mcp-config", "other.json") == {"a": "idle", "c": "off", "d": "idle"}


def test_a_broken_file_costs_a_notice_and_is_not_overwritten(infer):
    file = infer.configure("{oops", "mcp.json")
    assert "not valid JSON" in infer("agent", "hello").stderr
    infer("mcp", "add", "a", "b", status=1)
    assert file.read_text() == "{oops"


def test_entries_are_added_changed_and_removed_in_their_own_files(infer, home):
    yaml = infer.configure("# mine\nservers:\n  - name: y\n    port: 9\n", "mcp.yaml")
    infer("mcp", "add", "s", "--env", "A=${B}", "--", "run", "-y")
    infer("repl", stdin="/mcp update s --timeout 5\n/mcp disable s\n/mcp disable y\n")
    entry = {"command": "run", "args": ["-y"], "env": {"A": "${B}"}, "timeout": 5, "disabled": True}
    assert json.loads((home / ".infer/mcp.json").read_text()) == {"mcpServers": {"s": entry}}
    assert states(infer) == {"y": "off", "s": "off"}
    infer("repl", stdin="/mcp enable s\n/mcp remove y\n")
    assert states(infer) == {"s": "idle"}
    assert yaml.read_text().startswith("# mine")
    assert "needs the variable B" in infer("mcp", "status", status=1).stderr


def test_a_chat_adds_loads_and_unloads_its_first_server(infer, model, workspace):
    server = everything()
    add = f"/mcp add s {server['command']} {' '.join(server['args'])}"
    done = infer("repl", stdin=f"{add}\n/mcp load s\n/mcp reload\none\n/mcp unload\ntwo\n")
    assert done.stdout.count("connected") == 2
    assert ["s__echo" in seen.tool_names for seen in model.requests] == [True, False]


@pytest.mark.parametrize("loader", ["user", "model"])
def test_unloading_a_skill_ends_its_server_unless_the_user_named_it(infer, model, tmp_path, loader):
    configure(infer, s=small(tmp_path) | {"disabled": True})
    infer.configure("---\nmcp: s\n---\nUse the server.", "skills/a.md")
    model.play(*[call("skill", name="a")] * (loader == "model"), call("s__pid"))
    first = "/a one" if loader == "user" else "one"
    done = infer(
        "repl", *GRANT, stdin=f"{first}\n/skills unload a\n/mcp\ntwo\n/mcp s /a three\n/skills unload a\nfour\n"
    )
    assert ["s__pid" in seen.tool_names for seen in model.requests[-4:]] == [True, False, True, True]
    assert " off " in done.stdout


def test_an_image_is_run_with_docker_and_ends_with_infer(infer, workspace, tmp_path):
    port, server = free_port(), small(tmp_path)
    script = f'#!/bin/sh\necho "$* $TOKEN" > ran\nexec {server["command"]} {server["args"][0]} {port}\n'
    write(tmp_path / "bin/docker", script).chmod(0o755)
    entry = {"name": "s", "oci": "some/image", "host": "127.0.0.1", "port": port, "env": {"TOKEN": "t"}}
    infer.configure({"servers": [entry]}, "mcp.yaml")
    assert int(infer("tools", "execute", "s__pid", env={"PATH": f"{tmp_path}/bin:/usr/bin:/bin"}).stdout)
    expected = f"run --rm --interactive --init --env TOKEN --publish 127.0.0.1:{port}:{port} some/image t\n"
    assert (workspace / "ran").read_text() == expected
    wait_until(lambda: not is_listening(port))


@pytest.mark.parametrize("transport", ["sse", "streamableHttp"])
def test_a_remote_server_that_restarts_is_reached_again(infer, model, tmp_path, transport):
    port = free_port()
    with ExitStack() as running:

        def restart(seen):
            running.close()
            running.enter_context(everything_over_http(tmp_path, transport, port))
            return call("s__echo", message="two")

        configure(infer, s={"url": running.enter_context(everything_over_http(tmp_path, transport, port))})
        model.play(call("s__echo", message="one"), restart)
        infer(*GRANT, "/mcp s go")
    assert model.results == ["Echo: one", "Echo: two"]
