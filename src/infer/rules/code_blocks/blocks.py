"""The code blocks of a reply, and what each is meant for."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

SUFFIXES = {"python": ".py", "javascript": ".js", "typescript": ".ts", "rust": ".rs", "ruby": ".rb", "bash": ".sh"}
FENCE = re.compile(r"( *)(`{3,})\s*([\w+-]*)\s*")
LABEL = re.compile(r"\W*file(?:name)?:[\s*`]*([^`*]*?[\w~])[\s*`:]*", re.IGNORECASE)
BARE = re.compile(rf"(?:# |// )?([\w./-]+(?:{'|'.join(map(re.escape, SUFFIXES.values()))}))\s*")  # a path as first line
NAME = re.compile(r"[\w./-]*\w")
SHELLS = ("bash", "sh", "shell", "zsh")


class Block(NamedTuple):
    language: str
    code: str
    label: str  # the path on a `File:` line
    lead: str  # the last line before it
    end: int  # its place in the reply
    is_closed: bool

    @property
    def is_command(self) -> bool:
        return self.language in SHELLS and not self.label and not self.code.startswith("#!")

    def paths_in(self, text: str) -> set[str]:
        """Those in `text` that suit its language."""
        suffix = SUFFIXES.get(self.language, f".{self.language}")
        return {name for name in NAME.findall(text) if suffix in (PurePath(name).suffix, f".{name.lower()}")}


def blocks_in(text: str) -> Iterator[Block]:
    """A fence that names a language within a block opens an inner one, as in a README."""
    lead, opening, depth, end = "", None, 0, 0
    lines: list[str] = []
    for line in text.splitlines(keepends=True):
        end += len(line)
        fence = FENCE.fullmatch(line)
        if not opening:
            opening, lead, lines = fence, lead if fence else line.strip() or lead, []
        elif fence and len(fence[2]) >= len(opening[2]) and (depth := depth + (1 if fence[3] else -1)) < 0:
            yield _block(opening[3], lines, lead, end, is_closed=True)
            lead, opening, depth = "", None, 0
        else:
            lines.append(line.removeprefix(opening[1]))
    if opening:
        yield _block(opening[3], lines, lead, end, is_closed=False)


def fenced(code: str, path: str) -> str:
    """A file, in the form that the model is asked to write one."""
    suffix = PurePath(path).suffix
    language = next((name for name, each in SUFFIXES.items() if each == suffix), suffix[1:] or "text")
    return f"File: {path}\n```{language}\n{code.rstrip()}\n```"


def _block(language: str, lines: list[str], lead: str, end: int, is_closed: bool) -> Block:
    label = LABEL.fullmatch(lead)
    if lines and (inside := LABEL.fullmatch(lines[0]) or (language not in SHELLS and BARE.fullmatch(lines[0]))):
        label, lines = inside, lines[1:]
        if lines and FENCE.fullmatch(lines[0]):  # the line and its block were put in a block of their own
            return next(blocks_in("".join(lines)))._replace(label=label[1], end=end)
    return Block(language.lower(), "".join(lines), label[1] if label else "", lead, end, is_closed)
