"""Carrying conversations into the store."""

import json
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from infer.app.importing.move import Move
from infer.core.messages import Json, Message, calls_of
from infer.host.conversations.file import NoConversation, line_of, parse_entry
from infer.host.conversations.store import Store
from infer.host.users import current_user

OUTSIDE_TOOLS = ("web", "mcp_", "a2a_", "github")


def take_lines(move: Move, path: Path, take: Callable[[Json], object]) -> None:
    """A damaged line costs only itself, and so does a file that cannot be read."""
    damaged, data = 0, b""
    try:
        data = path.read_bytes()
    except OSError as error:
        move.leave(str(path), str(error.strerror))
    for line in filter(bytes.strip, data.splitlines()):
        try:
            take(json.loads(line.decode("utf-8-sig", "replace")))
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            damaged += 1
    if damaged:
        move.leave(str(path), f"{damaged} damaged {'line' if damaged == 1 else 'lines'}")


def checked(message: Message) -> Message:
    """Without its empty keys. Raises a ValueError if the log could not hold it."""
    message = {key: value for key, value in message.items() if value} | {"content": message["content"] or ""}
    if not parse_entry(line_of(message)):
        raise ValueError("not a message")
    return message


def seconds(when: str) -> float:
    return max(round(datetime.fromisoformat(when).timestamp(), 3), 0)


def carry_conversation(move: Move, name: str, entries: list[Message], project: Path, updated: float) -> None:
    """It keeps its id, unless the store is the very folder where the original lies under that id."""
    store, what = Store(move.settings, current_user(move.settings).name), f"conversation {name}"
    _complete(entries, project)
    try:
        ours = store.open(name, _ignore).read()
    except NoConversation:
        ours = store.open(name := f"{name}-imported", _ignore).read()

    def write() -> None:
        store.archive.prepare(store.key_of(name))
        saved = store.open(name, _ignore)
        saved.append(*entries)
        saved.backdate(int(updated * 1e9))

    theirs = list(map(line_of, entries)) if ours else None
    move.carry(what, theirs, list(map(line_of, ours[: len(entries)])) or None, write)


def _complete(entries: list[Message], project: Path) -> None:
    """Adds what infer's own logs say: where a prompt was sent, whose result this is, and what strangers wrote."""
    tools = {call.id: call.name for entry in entries for call in calls_of(entry)}
    for entry in entries:
        if entry["role"] == "user":
            entry["workspace"] = str(project)
        elif tool := tools.get(str(entry.get("tool_call_id"))):
            entry["name"] = tool
            if tool.lower().startswith(OUTSIDE_TOOLS):
                entry["outside"] = tool


def _ignore(notice: str) -> None:
    pass
