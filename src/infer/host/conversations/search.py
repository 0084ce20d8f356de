"""Finding what was said. ripgrep narrows the logs down, and reading the few that are left decides."""

import json
import os
import re
import subprocess
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from infer.core.errors import InferError
from infer.core.messages import Message, text_of
from infer.host.conversations.contract import RawLog
from infer.host.conversations.file import parse_entry
from infer.host.conversations.summary import LATEST, Summary, read_logs, summarise
from infer.host.files.ripgrep import ripgrep

MOST_NAMED = 500  # files on one command line
AROUND = 30  # characters on each side of a match
EVERY_I = "iI\u0130\u0131"  # with and without the dot: one letter to Python, but three to ripgrep
SPEAKER = r'"role":\s*"(?:user|assistant|system)"'
INTO_TEXT = r'"(?:content|text)":\s*"(?:[^"\\]|\\.)*'
OPTIONS = ("--no-config", "--no-ignore", "--no-messages", "--max-depth=1", "--glob=[!.]*.jsonl", "--text", "-il0")


def search(logs: Iterable[RawLog], words: Sequence[str]) -> Iterator[tuple[Summary, str]]:
    patterns = [re.compile(re.escape(word), re.IGNORECASE) for word in words]
    for name, data, updated in logs:
        entries = filter(None, map(parse_entry, data.split(b"\n")))
        said = "\n".join(text_of(entry) for entry in entries if _is_said(entry))
        matches = [match for pattern in patterns if (match := pattern.search(said))]
        if len(matches) == len(patterns) and (summary := summarise(name, data, updated)):
            yield summary, " ".join(said[max(matches[0].start() - AROUND, 0) : matches[0].end() + AROUND].split())


def _is_said(entry: Message) -> bool:
    return (entry["role"] in ("user", "assistant") and not entry.get("hidden")) or entry.get("note") == "title"


def files_mentioning(folder: Path, names: list[str], words: Sequence[str]) -> Iterator[RawLog]:
    """The latest are searched first. They fill a page if the words are common, and otherwise show which is rarest."""
    latest, older = names[:LATEST], names[LATEST:]
    found = {word: _logs_with(folder, word, latest) for word in words}
    yield from read_logs(folder, [name for name in latest if all(name in each for each in found.values())])
    left = set(older)
    for word in sorted(words, key=lambda word: (len(found[word]), -len(word))):
        left &= _logs_with(folder, word, left)
    yield from read_logs(folder, [name for name in older if name in left])


def _logs_with(folder: Path, word: str, names: Collection[str]) -> set[str]:
    """At least those among the names."""
    if not names:
        return set()
    spelled = "".join(map(_as_in_json, word))
    # The second branch is for lines from other programs, which need not begin with the role.
    pattern = f'(?-u:{SPEAKER}.*{INTO_TEXT}|^[^"]*"(?:[^r]|r[^o]).*){spelled}'
    places = [f"./{name}" for name in names] if len(names) <= MOST_NAMED else ["."]
    found = subprocess.run([ripgrep(), *OPTIONS, "-e", pattern, *places], cwd=folder, capture_output=True)
    if found.stderr and not found.stdout:
        raise InferError(f"The search failed: {found.stderr.decode(errors='replace').splitlines()[-1]}")
    return {path.removeprefix("./") for path in os.fsdecode(found.stdout).split("\0") if path}


def _as_in_json(char: str) -> str:
    """A pattern for the character as infer writes it, and as programs that keep to ASCII do."""
    forms = {json.dumps(case)[1:-1] for case in (char, char.lower(), char.upper())} if not char.isascii() else set()
    forms.add(json.dumps(char, ensure_ascii=False)[1:-1].encode(errors="replace").decode())
    forms.update(EVERY_I if char in EVERY_I else ())
    escaped = ("".join(each if each.isalnum() else f"\\x{{{ord(each):x}}}" for each in form) for form in sorted(forms))
    return f"(?:{'|'.join(escaped)})"
