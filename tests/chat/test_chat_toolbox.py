"""Commands that rebuild a chat's toolbox lose none of its tools."""

import pytest

from support.mcp import configure, small
from support.model import call

REBUILDING = [
    "/model other",
    "/config set agent.max_turns 9",
    "/skills",
    "/mcp",
    "/agents add other http://localhost:2",
]


@pytest.mark.parametrize("command", REBUILDING)
def test_tool_files_servers_and_agents_outlast(infer, model, tmp_path, command):
    infer.configure("def add(a: int, b: int): return a + b", "tools/sums.py")
    configure(infer, s=small(tmp_path))
    model.play(call("add", a=1, b=2))
    done = infer("repl", "--yolo", stdin=f"/agents add new http://localhost:1\n{command}\ngo\n")
    assert model.results == ["3"]
    assert "another tool has that name" not in done.stderr
    assert all(kit in model.requests[0].raw for kit in (b"mcp:s", b"remote agents: new"))


def test_a_function_cannot_take_the_name_of_an_extensions_tool(infer, model):
    infer.configure("def a2a_query_task(task: str): ...", "tools/mine.py")
    infer("agents", "add", "new", "http://localhost:1")
    assert "another tool has that name" in infer("repl", stdin="hi\n").stderr
