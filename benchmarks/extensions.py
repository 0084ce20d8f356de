"""What unused extensions cost `infer agent`: 5 MCP servers of 40 tools, and 100 skills, against none.

The targets are 1.2 times the time to the first request, and under 10 KB more in it.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.command import Infer, write
from support.mcp import configure
from support.model import ScriptedModel

RUNS = 40
SERVER = """
from mcp.server.mcpserver import MCPServer

def find(query: str, limit: int = 10, archived: bool = False) -> str:
    "Find the records that match a query, newest first, with their owners and the dates of their latest changes."
    return query

server = MCPServer("records")
for number in range(40):
    server.tool(name=f"find_records_{number}")(find)
server.run()
"""
SKILL = """---
name: skill-{0}
description: Prepare report number {0} from a folder of spreadsheets. Use when the user asks for figures or charts.
---
Read the sheets, then write the report.
"""


def add_servers(infer: Infer) -> None:
    entry = {"command": sys.executable, "args": [str(write(infer.home / "server.py", SERVER))]}
    configure(infer, **{f"records{number}": entry for number in range(5)})
    infer("mcp", "status")


def add_skills(infer: Infer) -> None:
    for number in range(100):
        write(infer.home / f".infer/skills/skill-{number}/SKILL.md", SKILL.format(number))


SETUPS = {"bare": [], "servers": [add_servers], "skills": [add_skills], "both": [add_servers, add_skills]}


def first_request(infer: Infer, model: ScriptedModel) -> tuple[float, int]:
    """Milliseconds until it arrives, and its bytes."""
    model.play()
    start = time.monotonic()
    infer("agent", "hello")
    return (model.requests[0].at - start) * 1000, len(model.requests[0].raw)


def main(root: Path) -> None:
    model = ScriptedModel().start()
    commands = {name: Infer(root / name / "home", root / name / "work", model.url) for name in SETUPS}
    for name, infer in commands.items():
        infer.home.mkdir(parents=True)
        infer.workspace.mkdir()
        for add in SETUPS[name]:
            add(infer)
    # In turns, so that a busy machine slows them all alike.
    rounds = [{name: first_request(infer, model) for name, infer in commands.items()} for _ in range(RUNS)]
    times = {name: statistics.median(each[name][0] for each in rounds) for name in SETUPS}
    for name, (_, size) in rounds[-1].items():
        more = size - rounds[-1]["bare"][1]
        print(f"{name:8} {times[name]:6.1f} ms  {times[name] / times['bare']:.2f}x  {size:6} bytes  +{more}")
    model.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
