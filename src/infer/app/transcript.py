"""A conversation as people read it: plain text, Markdown or JSON lines."""

import json
import re
import time
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from infer.core.errors import UsageError
from infer.core.log import Log
from infer.core.messages import Message, calls_of, images_of, text_of
from infer.host.conversations.summary import title_of
from infer.host.files import write_private
from infer.host.settings.layers import Settings
from infer.host.terminal import harmless

FORMATS = {"text": "txt", "txt": "txt", "markdown": "md", "md": "md", "json": "jsonl", "jsonl": "jsonl"}


def visible(log: Log) -> list[Message]:
    """What the user has seen and not rewound, including whatever a summary now stands for."""
    return [entry for entry in log.live if entry["role"] in ("user", "assistant", "tool") and not entry.get("hidden")]


def spoken(log: Log) -> list[Message]:
    return [entry for entry in visible(log) if entry["role"] != "tool" and text_of(entry).strip()]


def one_line(text: str, width: int) -> str:
    line = " ".join(harmless(text).split())
    return line if len(line) <= width else f"{line[: width - 1]}…"


def transcript(log: Log, form: str, include_hidden: bool = False) -> str:
    entries, extension = log.entries if include_hidden else visible(log), _extension(form)
    if extension == "jsonl":
        return "".join(f"{json.dumps(entry)}\n" for entry in entries)
    blocks = _markdown(title_of(log.entries)[0], entries) if extension == "md" else map(_plain, entries)
    return harmless("\n\n".join(blocks)) + "\n"


def export(log: Log, settings: Settings, form: str = "markdown", path: Path | None = None) -> Path:
    """Only a file that the user has named is ever replaced."""
    text = transcript(log, form).encode(errors="replace")
    if not path:
        stem = (settings.project.infer_folder or settings.workspace) / time.strftime("chat_export_%Y%m%d_%H%M%S")
        paths = (Path(f"{stem}{f'_{serial}' * (serial > 1)}.{_extension(form)}") for serial in count(1))
        path = next(each for each in paths if not each.exists())
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is not a file. Name a file to write.")
    write_private(path, text)
    return path


def _extension(form: str) -> str:
    if form not in FORMATS:
        raise UsageError(f"There is no format {form}. Use text, markdown or json.")
    return FORMATS[form]


def _speaker(entry: Message) -> str:
    detail = entry.get("note") or entry.get("name") or ("hidden" if entry.get("hidden") else "")
    return f"{entry['role'].capitalize()}{f' ({detail})' if detail else ''}"


def _body(entry: Message) -> list[str]:
    return [part for part in (text_of(entry), *("[image]" for _ in images_of(entry))) if part]


def _plain(entry: Message) -> str:
    calls = [f"> {call.name} {call.raw_arguments}" for call in calls_of(entry)]
    return "\n".join([f"{_speaker(entry)}:", *_body(entry), *calls])


def _markdown(title: str, entries: Sequence[Message]) -> list[str]:
    blocks = [f"# {title or 'Conversation'}"]
    for entry in entries:
        if entry["role"] == "tool":
            blocks += [f"### {_speaker(entry)}", _fenced("\n".join(_body(entry)))]
        else:
            blocks += [f"## {_speaker(entry)}", *_body(entry)]
        for call in calls_of(entry):
            blocks += [f"Calls `{call.name}`:", _fenced(call.raw_arguments, "json")]
    return blocks


def _fenced(text: str, language: str = "") -> str:
    fence = "`" + max(["``", *re.findall("`+", text)], key=len)
    return f"{fence}{language}\n{text}\n{fence}"
