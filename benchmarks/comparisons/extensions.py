"""What unused extensions cost `infer agent`: 5 MCP servers of 40 tools, and 100 skills, against none.

The targets are 1.2 times the time to the first request, and under 10 KB more in it.
"""

import time
from contextlib import ExitStack
from functools import partial

from benchmarks.scene import Scene
from benchmarks.stores import mcp_servers, skills
from benchmarks.timing import medians

ROUNDS = 40
SERVERS, SKILLS = partial(mcp_servers, count=5, tools=40), partial(skills, count=100)
SETUPS = {"bare": [], "servers": [SERVERS], "skills": [SKILLS], "both": [SERVERS, SKILLS]}


def until_first_request(scene):
    scene.model.play()
    start = time.monotonic()
    scene.infer("agent", "hello")
    return (scene.model.requests[0].at - start) * 1000


def compare():
    with ExitStack() as stack:
        scenes = {name: stack.enter_context(Scene()) for name in SETUPS}
        for name, scene in scenes.items():
            for add in SETUPS[name]:
                add(scene)
        times = medians({name: partial(until_first_request, scene) for name, scene in scenes.items()}, ROUNDS)
    sizes = {name: len(scene.model.requests[0].raw) for name, scene in scenes.items()}
    for name, taken in times.items():
        more = sizes[name] - sizes["bare"]
        yield f"{name:8} {taken:6.1f} ms  {taken / times['bare']:.2f}x  {sizes[name]:6} bytes  +{more}"
