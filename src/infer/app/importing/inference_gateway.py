"""inference-gateway/cli. Its settings are read where they are, which leaves its JSONL conversations."""

from pathlib import Path

from infer.app.importing.conversations import carry_conversation, checked, seconds, take_lines
from infer.app.importing.move import Move
from infer.core.messages import Json, Message, note
from infer.host.settings.layers import Settings

FOLDER = ".infer/conversations"
SUBSTANCE = ("content", "tool_calls", "tool_call_id", "images")  # an entry with none was only for its screen


def usual_places(settings: Settings) -> list[Path]:
    return [settings.project.folder / FOLDER, settings.path("storage.jsonl.path"), settings.home / FOLDER]


def bring(move: Move, source: Path) -> None:
    source = next((source / below for below in (FOLDER, "conversations") if (source / below).is_dir()), source)
    for path in [source] if source.is_file() else sorted(source.glob("*.jsonl")):
        _bring_conversation(move, path)


def _bring_conversation(move: Move, path: Path) -> None:
    messages: list[Message] = []
    titles: list[Message] = []

    def take(line: Json) -> None:
        """Version 2 has a line for each entry, and metadata after each save. Version 1 has one line of each."""
        if (metadata := line.get("metadata")) and metadata.get("title"):
            author = "model" if metadata.get("title_generated") else "user"
            titles.append(note("title", str(metadata["title"]), by=author))
        messages.extend(map(_message, [line["entry"]] if "entry" in line else line.get("entries") or []))

    take_lines(move, path, take)
    if said := [message for message in messages if any(map(message.get, SUBSTANCE))]:
        is_in_project = path.parent.match(FOLDER)
        project = path.parents[2] if is_in_project else move.settings.workspace
        updated = max(message.get("time", 0) for message in said) or path.stat().st_mtime
        carry_conversation(move, path.stem, [*said, *titles[-1:]], project, updated)


def _message(entry: Json) -> Message:
    message = entry["message"]
    images = [f"data:{image['mime_type']};base64,{image['data']}" for image in entry.get("images") or ()]
    return checked(
        {key: message.get(key) for key in ("role", "content", "tool_calls", "tool_call_id")}
        | {
            "time": entry.get("time") and seconds(entry["time"]),
            "hidden": entry.get("hidden"),
            "model": message["role"] == "assistant" and entry.get("model"),
            "reasoning": entry.get("reasoning_content") or message.get("reasoning_content") or message.get("reasoning"),
            "images": not isinstance(message.get("content"), list) and images,  # a list of parts has them already
            "error": (entry.get("tool_execution") or {}).get("success") is False,
        }
    )
