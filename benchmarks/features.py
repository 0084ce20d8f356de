"""What is done with a model, which answers at once."""

import random
from functools import partial

from PIL import Image

from benchmarks import devices, services, stores
from benchmarks.case import DONE, Case, everywhere
from benchmarks.stores import long_conversation, nothing, prose
from support.command import write
from support.model import Http, Reply, bash, call, sse, stream_of

MARKDOWN = "## Heading\n\nSome **bold** words and `code` in a line.\n\n- one\n- two\n\n```python\nadd(1, 2)\n```\n\n"
OTHER_WAYS = ("editor", "web", "whatsapp")
CODING_TOOLS = ("READ", "WRITE", "EDIT", "DELETE", "GREP", "GLOB", "TREE", "TODO", "AGENT")


def workshop(scene):
    """A repository, a text of 8 KB, an image of 200 KB and a table of 100 rows."""
    stores.repository(scene)
    write(scene.workspace / "notes.txt", text(scene))
    size = (256, 256 * scene.scale)
    Image.frombytes("RGB", size, random.Random(0).randbytes(3 * size[0] * size[1])).save(scene.workspace / "photo.png")
    write(scene.workspace / "rows.csv", "id,text\n" + "".join(f"{n},Review {n}\n" for n in range(100 * scene.scale)))
    scene.infer.env |= {f"INFER_TOOLS_{name}_ENABLED": "true" for name in CODING_TOOLS}


def text(scene):
    return "Firstly\n" + "".join(f"{number}: {prose(6, number)}\n" for number in range(150 * scene.scale))


def lived_in(scene):
    for fill in (stores.conversations, stores.spending, stores.schedules):
        fill(scene)


def schedules_and_daemon(scene):
    stores.schedules(scene)
    scene.start_daemon()


def small_window(scene):
    """A long conversation fills it twice over."""
    scene.set("compact", max_tokens=16_000 * scene.scale)


def long_reply(scene):
    """4 KB of Markdown in pieces of five characters, encoded beforehand."""
    return [Http(sse(*stream_of(Reply(MARKDOWN * 40 * scene.scale + DONE), 0)))]


def tool(name, given, heard, /, *, feature="", first=(), before=nothing, **arguments):
    """One call. An argument may be a function of the scene."""

    def script(scene):
        return [*first, call(name, **{key: each(scene) if callable(each) else each for key, each in arguments.items()})]

    return Case(feature or f"tool {name}", given, everywhere("Go on"), heard=heard, script=script, before=before)


def in_long_conversation(feature, lines, shows=DONE, given=nothing, **options):
    return Case(feature, given, lines, shows, before=long_conversation, resumes=True, **options)


def fresh(name):
    return lambda scene: write(scene.workspace / name, text(scene))


def only(case, *interfaces):
    return case._replace(lines={name: case.lines[name] for name in interfaces})


CASES = [
    Case("a prompt, in a full home", lived_in, everywhere("Hello", *OTHER_WAYS), heard="Hello", flat=True),
    Case("agent", workshop, {"command": "agent Hello"}, heard="Hello", flat=True),
    Case(
        "repl",
        nothing,
        {"command": "repl < lines"},
        heard="Hello",
        before=lambda scene: write(scene.workspace / "lines", "Hello\n" * 5 * scene.scale),
    ),
    Case(
        "first price look-up",
        nothing,
        {"command": "-m gpt-4o Hello"},
        before=partial(stores.no_cache, name="prices"),
        flat=True,
    ),
    Case("streaming", workshop, everywhere("Hello", *OTHER_WAYS) | {"command": "--stream Hello"}, script=long_reply),
    Case(
        "JSON answer",
        nothing,
        {"command": """Count -j '{"all": [0]}'"""},
        "99",
        script=lambda scene: [f'{{"all": {list(range(100 * scene.scale))}}}'],
    ),
    Case("piped input", workshop, {"command": "Summarise < notes.txt"}, heard="Firstly"),
    Case(
        "attached file",
        workshop,
        {"command": "-f notes.txt Summarise", "chat": "Summarise @notes.txt"},
        heard="Firstly",
    ),
    Case("attached file", workshop, {"channel": "Summarise < notes.txt"}, heard="inbox/"),
    Case(
        "attached image",
        workshop,
        {
            "command": "-i photo.png Look",
            "api": "Look < photo.png",
            "chat": "Look @photo.png",
            "channel": "Look < photo.png",
        },
        heard="data:image",
    ),
    Case("batch", workshop, {"command": "batch rows.csv 'Rate {text}'"}, heard="Rate Review"),
    Case(
        "10 shell steps",
        workshop,
        everywhere("Go on", "editor"),
        heard="Step 9",
        script=lambda scene: [bash(f"echo Step {n}") for n in range(10 * scene.scale)],
    ),
    tool("bash", workshop, "Firstly", feature="tool bash, writing", command="date +%N > stamp; cat notes.txt"),
    tool("read", workshop, "Firstly", path="notes.txt"),
    tool(
        "write",
        workshop,
        "Created",
        path="new.txt",
        content=text,
        before=lambda scene: (scene.workspace / "new.txt").unlink(missing_ok=True),
    ),
    tool(
        "edit",
        workshop,
        "Edited",
        first=[call("read", path="old.txt")],
        path="old.txt",
        edits=[{"old_string": "Firstly", "new_string": "Secondly"}],
        before=fresh("old.txt"),
    ),
    tool("delete", workshop, "Deleted", path="spare.txt", before=fresh("spare.txt")),
    tool("grep", workshop, "COMMON = 1", pattern="COMMON"),
    tool("glob", workshop, "module", pattern="*.py"),
    tool("tree", workshop, "package0", path="."),
    tool(
        "todo",
        workshop,
        "0",
        todos=lambda scene: [{"content": f"Step {n}", "status": "pending"} for n in range(5 * scene.scale)],
    ),
    tool("agent", workshop, DONE, feature="subagents", description=lambda scene: prose(100 * scene.scale)),
    tool("web_fetch", services.web, "Part 1", url=lambda scene: scene.page),
    tool("web_search", services.web, "Result 1", query="anything"),
    Case(
        "news",
        services.web,
        {"command": "news", "chat": "/news", "channel": "/news"},
        script=lambda scene: [services.one_topic],
    ),
    in_long_conversation("a prompt, in a long conversation", everywhere("Hello", "editor"), heard="Hello"),
    Case("resume", nothing, {"chat": "/resume $id"}, "Lastly", before=long_conversation),
    in_long_conversation("/context", {"chat": "/context"}, "tokens;"),
    in_long_conversation("/cost", {"chat": "/cost", "channel": "/cost"}, "requests,"),
    in_long_conversation("/export", {"chat": "/export"}, "Exported"),
    in_long_conversation("/fork", {"chat": "/fork"}, "original"),
    in_long_conversation("/rewind", {"chat": "/rewind 20"}, "takes"),
    in_long_conversation("/rewind", {"picker": "/rewind"}, "1/50"),
    in_long_conversation("/compact", {"chat": "/compact"}, "Compacted", script=lambda scene: ["In short."]),
    in_long_conversation("compaction", everywhere("Hello"), given=small_window, heard="Hello"),
    tool("memory_search", stores.memories, "Olomouc", query="bees"),
    only(
        tool(
            "memory_search",
            stores.memories,
            "Olomouc",
            feature="first memory search",
            query="bees",
            before=partial(stores.no_cache, name="memory"),
        ),
        "command",
    ),
    only(
        tool("memory_search", stores.memories, "town", feature="memory search, common words", query="zofie lives town"),
        "api",
    ),
    Case("/memory search", stores.memories, {"chat": "/memory search bees"}, "Olomouc"),
    tool("memory_store", stores.memories, "Stored", entity_id="cat", facts=["Is grey"])._replace(flat=True),
    only(
        Case("loading a skill", stores.skills, everywhere("/skill-9 Go on"), heard="Read the sheets"),
        "command",
        "chat",
        "channel",
    ),
    tool("records__find_records_9", services.mcp_server, "Found it", feature="MCP tool", query="it"),
    tool("imap_list_messages", services.mailbox, "UID:"),
    Case("mail", services.mailbox, {"command": "mail", "chat": "/mail", "channel": "/mail"}),
    tool("cal_events", services.calendar_and_contacts, "Meeting"),
    tool("contacts_search", services.calendar_and_contacts, "55542", query="Person 42"),
    tool("ha_list", services.house, "sensor.meter_1", target="unassigned", domain="sensor"),
    tool("ha_call", services.house, "Called", domain="light", service="toggle", entity_id="light.bed_light"),
    tool("a2a_submit_task", services.remote_agent, "Hello back", agent_url="greeter", task_description="hello"),
    Case("voice", devices.voice_memo, {"command": "-f memo.ogg Answer", "channel": " < memo.ogg"}, heard="capital"),
    Case("video", devices.film, {"command": "--video film.mp4 Look", "channel": "Look < film.mp4"}, heard="data:image"),
    tool("get_latest_screenshot", devices.desktop, "data:image"),
    tool("keyboard_type", devices.desktop, "Typed", text=lambda scene: "Hello" * scene.scale),
    Case("pair", services.tmux_window, {"command": "pair 'What is wrong?'"}, heard="disk-42-is-full"),
    Case("schedules run", schedules_and_daemon, {"command": "schedules run job-9"}, heard="Summarise", flat=True),
]
