"""What a home holds after months of use. The numbers are the usual sizes."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from datetime import date, timedelta
from pathlib import Path

from infer.core.context import User
from infer.kits.memory.store import Memory
from support.command import write
from support.mcp import configure
from support.model import bash

WORDS = Path(json.__file__).read_text().split() + ["function"] * 20
BILL = {"model": "scripted", "usage": {"input": 9000, "output": 200}, "cost": {"input": 0.0001, "output": 0.0001}}
SKILL = """---
name: skill-{0}
description: Prepare report number {0} from a folder of spreadsheets. Use when the user asks for figures or charts.
---
Read the sheets, then write the report.
"""
SERVER = """
import sys
from mcp.server.mcpserver import MCPServer

def find(query: str, limit: int = 10, archived: bool = False) -> str:
    "Find the records that match a query, newest first, with their owners and the dates of their latest changes."
    return f"Found {query}"

server = MCPServer("records")
for number in range(int(sys.argv[1])):
    server.tool(name=f"find_records_{number}")(find)
server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[2])) if sys.argv[2:] else server.run()
"""


def nothing(scene):
    pass


def prose(words, seed=0):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def jsonl(entries):
    return "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)


def turns(count, seed=0, workspace="/project"):
    """Of 2.5 KB each."""
    for number in range(count):
        name, texts = f"call_{number}", (prose(100, (seed + number) * 3 + part) for part in range(3))
        call = {"id": name, "type": "function", "function": {"name": "bash", "arguments": '{"command": "ls"}'}}
        at = {"time": 1.7e9 + number}
        yield {"role": "user", "content": next(texts), "workspace": workspace} | at
        yield {"role": "assistant", "content": "", "tool_calls": [call]} | BILL | at
        yield {"role": "tool", "tool_call_id": name, "name": "bash", "content": next(texts)} | at
        yield {"role": "assistant", "content": next(texts)} | BILL | at


def old_logs(scene):
    """1,000 of 20 KB, from another folder. One in a thousand has a rare word."""
    logs = [jsonl(turns(7, seed * 7)).encode() for seed in range(50)]
    rare = jsonl([{"role": "user", "content": "Zeppelin ŽLUŤOUČKÝ"}]).encode()
    for number in range(1000 * scene.scale):
        yield f"saved-{number:05}", logs[number % 50] + rare * (number % 1000 == 0), 1.7e9 + number


def conversations(scene):
    for name, log, updated in old_logs(scene):
        os.utime(write(_log(scene, name), log), (updated, updated))


def long_conversation(scene):
    """A new one, of 200 messages."""
    scene.conversation = f"long-{os.urandom(4).hex()}"
    entries = [*turns(50 * scene.scale, workspace=str(scene.workspace)), {"role": "assistant", "content": "Lastly"}]
    write(_log(scene, scene.conversation), jsonl(entries))


def gateway_conversations(scene):
    """10 of 20 messages, as inference-gateway saves them, and none of them imported yet."""
    shutil.rmtree(_log(scene, "any").parent, ignore_errors=True)
    said = ({"role": role, "content": prose(100, number)} for number, role in enumerate(["user", "assistant"] * 10))
    log = jsonl({"type": "entry", "entry": {"message": each, "time": "2026-01-01T10:00:00Z"}} for each in said)
    for number in range(10 * scene.scale):
        write(scene.workspace / f"old/{number}.jsonl", log)


def spending(scene):
    """100 requests on each of 30 days."""
    for days in range(30):
        bills = [{"time": time.time(), **BILL, "day_total": 0.0002 * n} for n in range(100 * scene.scale)]
        write(scene.home / f".infer/spending/{date.today() - timedelta(days)}.log", jsonl(bills))


def skills(scene, count=20):
    for number in range(count * scene.scale):
        write(scene.home / f".infer/skills/skill-{number}/SKILL.md", SKILL.format(number))


def mcp_servers(scene, count=1, tools=20):
    entry = {
        "command": sys.executable,
        "args": [str(write(scene.home / "server.py", SERVER)), str(tools * scene.scale)],
    }
    configure(scene.infer, **{f"records{number}": entry for number in range(count)})
    scene.infer("mcp", "status")


def schedules(scene):
    for number in range(10 * scene.scale):
        text = (
            f'name: job-{number}\nprompt: Summarise the day\ncron_expression: "{number % 60} 8 1 1 *"\nowner: alice\n'
        )
        scene.infer.configure(text, f"schedules/job{number}.yaml")


def settings(scene):
    """A trusted project that names 5 models, and 3 remote agents."""
    entry = f"    provider: openai-compatible\n    model: any\n    base_url: {scene.model.url}\n"
    models = "".join(f"  model-{number}:\n{entry}" for number in range(5 * scene.scale))
    write(scene.workspace / ".infer/config.yaml", f"models:\n{models}")
    agents = "".join(f"  - name: agent-{number}\n    url: {scene.model.url}\n" for number in range(3 * scene.scale))
    scene.infer.configure(f"agents:\n{agents}", "agents.yaml")
    scene.infer("trust")


def memories(scene):
    memory = Memory(scene.settings(), User("", "", {}))
    for number in range(1000 * scene.scale):
        memory.store(f"person-{number}", kind="contact", facts=[f"Žofie {number} lives in town {number % 97}"])
    memory.store("beekeeper", facts=["Keeps bees in Olomouc"])
    scene.set("memory", enabled="true")


def repository(scene, files=500):
    """Every file has `import`, one in ten COMMON, and one in a thousand RARE."""
    body = "import os\n" + "".join(f"def step_{n}(value):\n    return value + {n}\n" for n in range(30))
    for number in range(files * scene.scale):
        text = body + f"OWN = {number}\n" + "COMMON = 1\n" * (number % 10 == 0) + "RARE = 1\n" * (number % 1000 == 0)
        write(scene.workspace / f"package{number // 1000}/part{number // 25}/module{number}.py", text)
    git(scene, "init")


def changed_files(scene):
    """A turn has just changed 10."""
    scene.model.play(bash(f"for n in $(seq {10 * scene.scale}); do echo {time.time()} > note$n.txt; done"))
    scene.infer("change them")


def no_cache(scene, name):
    for file in scene.home.glob(f".infer/cache/{name}-*"):
        file.unlink()


def git(scene, *words):
    options = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *options, *words], cwd=scene.workspace, env=scene.infer.env, check=True, capture_output=True)


def _log(scene, conversation):
    return scene.home / f".infer/conversations/{conversation}.jsonl"
