"""What a listing says of a conversation, found without parsing most of its log."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from infer.core.errors import UsageError
from infer.core.log import is_prompt
from infer.core.messages import Message, note, text_of
from infer.host.conversations.file import parse_entry
from infer.host.files.cache import FileCache, statuses

if TYPE_CHECKING:
    from infer.host.conversations.contract import RawLog

TITLE_WORDS = 10
LONGEST_OPENING = 80
LATEST = 100  # logs, which are quicker to read than a cache of all the others, and keep changing


class Summary(NamedTuple):
    id: str
    title: str
    titled_by: str  # "user" or "model"; empty where the opening words stand in
    updated: float
    prompts: int
    model: str
    workspace: str


def own_title(text: str) -> Message:
    """The note with which the user names a conversation."""
    if not text.strip():
        raise UsageError("A title cannot be empty. Give a few words.")
    return note("title", " ".join(text.split()))


def title_of(entries: Iterable[Message]) -> tuple[str, str]:
    """The title and who gave it. The user's beats the model's, and a rewind hides neither."""
    titles: dict[str, str] = {}
    for entry in entries:
        if entry.get("note") == "title":
            titles["model" if entry.get("by") == "model" else "user"] = text_of(entry)
        elif "" not in titles and is_prompt(entry):
            text = text_of(entry).rpartition("\n\n")[2] if entry.get("attached") else text_of(entry)
            titles[""] = " ".join(text.split(maxsplit=TITLE_WORDS)[:TITLE_WORDS])[:LONGEST_OPENING]
    return next(((titles[author], author) for author in ("user", "model", "") if titles.get(author)), ("", ""))


def newest_first(folder: Path, names: Iterable[str]) -> list[str]:
    times = {name: status.st_mtime for name, status in statuses(folder, names)}
    return sorted(times, key=times.__getitem__, reverse=True)


def summaries(logs: Iterable["RawLog"], workspace: str = "") -> Iterator[Summary]:
    """Files that hold no conversation are passed over."""
    written = json.dumps(workspace, ensure_ascii=False).encode(errors="replace")
    for name, data, updated in logs:
        summary = summarise(name, data, updated) if not workspace or written in data else None
        if summary and workspace in ("", summary.workspace):
            yield summary


def summaries_in(folder: Path, names: list[str], skip: int, workspace: str, cache: FileCache) -> Iterator[Summary]:
    def fields_of(name: str) -> tuple[Any, ...]:
        return tuple(next(summaries(read_logs(folder, [name])), ()))

    yield from summaries(read_logs(folder, names[skip:LATEST]), workspace)
    older = cache.derived(names[LATEST:], fields_of)
    found = map(Summary._make, filter(None, map(older.get, names[max(skip, LATEST) :])))
    yield from (summary for summary in found if workspace in ("", summary.workspace))


def read_logs(folder: Path, names: Iterable[str]) -> Iterator["RawLog"]:
    for name in names:
        try:
            with open(f"{folder}/{name}", "rb", buffering=0) as file:
                log = name.rpartition(".")[0], file.readall(), os.fstat(file.fileno()).st_mtime
        except OSError:
            continue
        yield log


def summarise(name: str, data: bytes, updated: float) -> Summary | None:
    lines = data.split(b"\n")
    said = [line for line in lines if b'"user"' in line]
    opening = next(filter(is_prompt, _entries(said, b"")), None)
    titles = list(_entries(lines, b'"title"')) if b'"title"' in data else []
    if not (opening or titles):
        return None
    title, author = title_of([opening, *titles] if opening else titles)
    prompts = sum(b'"hidden"' not in line and b'"title"' not in line for line in said)
    model, workspace = _latest(lines, "assistant", "model"), _latest(said, "user", "workspace")
    return Summary(name, title, author, updated, prompts, model, workspace)


def _latest(lines: list[bytes], role: str, key: str) -> str:
    entries = _entries(reversed(lines), f'"{key}"'.encode())
    return next((str(entry[key]) for entry in entries if entry["role"] == role and key in entry), "")


def _entries(lines: Iterable[bytes], mark: bytes) -> Iterator[Message]:
    return filter(None, (parse_entry(line) for line in lines if mark in line))
