"""The commands that ask no model, and the slash commands that do the same."""

import shutil

from benchmarks import stores
from benchmarks.case import Case, running
from benchmarks.stores import changed_files, conversations, long_conversation, nothing, repository
from support.command import write


def row(command, given, shows, *, feature="", chat="", channel="", **options):
    lines = {name: line for name, line in {"command": command, "chat": chat, "channel": channel}.items() if line}
    return Case(feature or command.replace(" $id", ""), given, lines, shows, housekeeping=True, **options)


def of_long_conversation(command, shows, **options):
    """Among all the others, since it must be found first."""
    return row(command, conversations, shows, before=long_conversation, **options)


def no_project(scene):
    shutil.rmtree(scene.workspace / ".infer", ignore_errors=True)


def stand_in_for_claude(scene):
    (program := write(scene.home / "claude", "#!/bin/sh\n")).chmod(0o700)
    scene.infer.env["INFER_CLAUDE_CODE_CLI_PATH"] = str(program)


CASES = [
    row("version", stores.settings, "infer", flat=True),
    row("--help", stores.settings, "Usage", flat=True),
    row("status", stores.settings, "answers", flat=True),
    row("models", stores.settings, "model-4", chat="/models model-4"),
    row("config show", stores.settings, "model-4"),
    row("config get", stores.settings, "model-4"),
    row(
        "config set agent.max_turns 9",
        stores.settings,
        "Saved",
        feature="config set",
        before=running("config unset agent.max_turns"),
    ),
    Case("models", stores.settings, {"picker": "/model"}, "model-4"),
    row("trust", stores.settings, "Trusted"),
    row("agents list", stores.settings, "agent-2"),
    row(
        "agents disable agent-2",
        stores.settings,
        "agent-2",
        feature="agents disable",
        before=running("agents enable agent-2"),
    ),
    row("keybindings list", stores.settings, "global_quit", flat=True),
    row("keybindings set global_quit ctrl+q", stores.settings, "Saved", feature="keybindings set", flat=True),
    row("prompts list", stores.settings, "built in", flat=True),
    row("env --overwrite", stores.settings, "Created", feature="env", flat=True),
    row("shell-init bash", stores.settings, "complete", flat=True),
    row("desktop stop", stores.settings, "Stopped", flat=True),
    row("tools list", stores.settings, "grep", flat=True),
    row("tools validate 'git log | head'", stores.settings, "allowed", feature="tools validate", flat=True),
    row("claude-code setup", stand_in_for_claude, "Signed in", flat=True),
    row("init", no_project, "Created", before=no_project, flat=True),
    row(
        "import inference-gateway old", nothing, "conversation 9", feature="import", before=stores.gateway_conversations
    ),
    row("cost", stores.spending, "Total"),
    row("conversations list", conversations, "saved-"),
    # A channel lists only its own chat's.
    Case("conversations list", conversations, {"channel": "/conversations"}, "long-", before=long_conversation),
    row("conversations list --here", conversations, "No conversations"),
    row("conversations search zeppelin", conversations, "saved-00000"),
    row("conversations search žluťoučký", conversations, "saved-00000"),
    row("conversations search function", conversations, "saved-"),
    row("conversations search function zeppelin", conversations, "saved-00000"),
    row("conversation-title status", conversations, "PENDING"),
    row("migrate", conversations, "applied", flat=True),
    row(
        "shell-init bash --complete < words",
        stores.settings,
        "agent.model",
        feature="tab completion",
        before=lambda scene: write(scene.workspace / "words", "config\nget\n\n"),
    ),
    Case("conversations list", conversations, {"picker": "/resume"}, "0 messages", before=long_conversation),
    of_long_conversation("conversations show $id", "Lastly"),
    of_long_conversation("conversations rename $id Plans", "Renamed"),
    of_long_conversation("conversations fork $id", "-"),
    of_long_conversation("conversations rewind $id 20", "20"),
    of_long_conversation("conversations delete $id", "Deleted"),
    of_long_conversation("export $id", "chat_export"),
    row("skills list", stores.skills, "skill-9", chat="/skills", channel="/skills"),
    row("skills info skill-9", stores.skills, "skill-9", feature="skills info"),
    row("skills validate", stores.skills, "skill-9"),
    row("mcp list", stores.mcp_servers, "records0", chat="/mcp", channel="/mcp"),
    row("schedules list", stores.schedules, "job-9", chat="/schedules"),
    row("schedules show job-9", stores.schedules, "Summarise", feature="schedules show"),
    row("schedules add @yearly Tidy", stores.schedules, "Added", feature="schedules add"),
    row("debug request", repository, "total"),
    row("""tools execute grep '{"pattern": "RARE"}'""", repository, "module0.py", feature="tools execute"),
    row("undo", repository, "note9.txt", chat="/undo", before=changed_files),
    row("undo list", repository, "change them", before=changed_files),
]
