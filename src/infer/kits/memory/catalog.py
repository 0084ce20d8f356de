"""The searchable text of every fact file, cached. Only the files that changed are read again."""

import math
import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from heapq import nlargest
from pathlib import Path
from typing import Final

from infer.host.files.cache import FileCache
from infer.host.text.letters import folded
from infer.kits.memory.notes import Note

Card = tuple[str, str, str, str]  # a plain tuple, since ten thousand are loaded for each search
WHEN: Final = 0
LABELS: Final = 1
TEXT: Final = 3
PUNCTUATION = "\"'`.,;:!?()[]<>*«»„“”¿¡。、？！，"


def label(kind: str, value: str) -> str:
    """A context is an id, in which accents count."""
    return f"\n{kind}={value.casefold() if kind == 'context' else folded(value.strip())}\n"


def current_cards(folder: Path, home: Path) -> dict[str, Card]:
    """By file."""
    return FileCache(home, "memory-1", folder).derived(_files(str(folder)), partial(_card, folder))


def ranked(cards: dict[str, Card], query: str, limit: int) -> list[str]:
    """Rare words count most, whole words more than parts, and names more than facts. Ties go to the newest."""
    terms = terms_of(query)
    scores = {} if terms else dict.fromkeys(cards, 0.0)
    for term in terms:
        found = [(file, card) for file, card in cards.items() if term in card[TEXT]]
        weight, whole = math.log(1 + len(cards) / (len(found) or 1)), f" {term} "
        for file, (_, _, title, text) in found:
            scores[file] = scores.get(file, 0) + weight * (2 + (whole in text) + (term in title))
    return [
        file for _, _, file in nlargest(limit, ((score, cards[file][WHEN], file) for file, score in scores.items()))
    ]


def terms_of(query: str) -> list[str]:
    """The phrase and its words. Scripts that are written without spaces add each pair of characters."""
    words = [word.strip(PUNCTUATION) or word for word in folded(query).split()]
    pairs = [
        word[at : at + 2]
        for word in words
        for at in range(len(word) - 1)
        if unicodedata.east_asian_width(word[at]) == "W"
    ]
    return list(filter(None, dict.fromkeys([" ".join(words), *words, *pairs])))


def _card(folder: Path, file: str) -> Card:
    note = Note.salvage(folder / file)
    labels = [label("type", note["type"]), *(label("tag", tag) for tag in note.tags)]
    labels += [label("type", "episode"), label("context", note["context"])] if note.is_episode else []
    title = folded(" ".join([note["id"] or file.removesuffix(".md"), note["name"], *note.tags]))
    related = (str(each.get("target") if isinstance(each, dict) else each) for each in note.relations)
    words = folded(" ".join([note["description"], note["context"], *related, note.body])).split()
    text = " ".join(["", title, *(word.strip(PUNCTUATION) for word in words), ""])
    return note["ts"] or note["updated"], "".join(labels), title, text


def _files(folder: str, prefix: str = "") -> Iterator[str]:
    """One level down too, where episodes and inference-gateway's projects are. Other users' memory lies deeper."""
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if name[0] == "." or name == "MEMORY.md":
                continue
            if not prefix and entry.is_dir(follow_symlinks=False):
                yield from _files(entry.path, f"{name}/")
            elif name.endswith(".md"):
                yield prefix + name
