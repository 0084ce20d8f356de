"""A conversation as people read it: plain text, Markdown or JSON lines."""

import json
import re
from collections.abc import Sequence

from infer.core.errors import UsageError
from infer.core.log import Log
from infer.core.messages import Message, calls_of, images_of, text_of
from infer.host.conversations.summary import title_of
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


def transcript(log: Log, form: str, include_hidden: bool = False, summary: str = "") -> str:
    entries, extension = log.entries if include_hidden else visible(log), extension_of(form)
    if extension == "jsonl":
        return "".join(f"{json.dumps(entry)}\n" for entry in entries)
    blocks = _markdown(title_of(log.entries)[0], summary, entries) if extension == "md" else map(_plain, entries)
    return harmless("\n\n".join(blocks)) + "\n"


def extension_of(form: str) -> str:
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


def _markdown(title: str, summary: str, entries: Sequence[Message]) -> list[str]:
    blocks = [f"# {title or 'Conversation'}", *(["## Summary", summary] if summary else [])]
    for entry in entries:
        if entry["role"] == "tool":
            blocks += [f"### {_speaker(entry)}", fenced("\n".join(_body(entry)))]
        else:
            blocks += [f"## {_speaker(entry)}", *_body(entry)]
        for call in calls_of(entry):
            blocks += [f"Calls `{call.name}`:", fenced(call.raw_arguments, "json")]
    return blocks


def fenced(text: str, language: str = "") -> str:
    """As a block of code in Markdown, which nothing in the text can end."""
    fence = "`" + max(["``", *re.findall("`+", text)], key=len)
    return f"{fence}{language}\n{text}\n{fence}"
