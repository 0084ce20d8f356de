"""The code blocks of a reply, and what each is meant for."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

SUFFIXES = {"python": ".py", "javascript": ".js", "typescript": ".ts", "rust": ".rs", "ruby": ".rb", "bash": ".sh"}
FENCE = re.compile(r"( *)(`{3,})\s*([\w+-]*)\s*")
LABEL = re.compile(r"\W*(?i:file(?:name)?):[\s*`]*(?:([^`*]*?\.[a-z]+)[\s*`].*|([^`*]*?[\w~])[\s*`:]*)")
BARE = re.compile(r"(?:# |// )?([\w./-]+)\s*")  # a path as first line
NAME = re.compile(r"[\w./-]*\w")
SHELLS = ("bash", "sh", "shell", "zsh")
MARKDOWN = ("markdown", "md")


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

    @property
    def is_void(self) -> bool:
        """It has only comments, is a patch, or lacks its closing fence and so has swallowed the next block."""
        lines = self.code.strip().splitlines()
        if not self.is_closed and self.language not in MARKDOWN and any(map(FENCE.fullmatch, lines)):
            return True
        if self.language in ("diff", "patch"):
            return not self.label.endswith((".diff", ".patch"))
        return not lines or (not self.label and all(line.lstrip().startswith("#") for line in lines if line.strip()))

    def paths_in(self, text: str) -> set[str]:
        """Those in `text` that suit its language."""
        suffix = SUFFIXES.get(self.language, f".{self.language}")
        return {name for name in NAME.findall(text) if suffix in (PurePath(name).suffix, f".{name.lower()}")}


def blocks_in(text: str) -> Iterator[Block]:
    """A block may have inner ones, as a README does."""
    lead, opening, depth, end = "", None, 0, 0
    lines: list[str] = []
    for line in text.splitlines(keepends=True):
        end += len(line)
        fence = FENCE.fullmatch(line)
        if not opening:
            opening, lead, lines = fence, lead if fence else line.strip() or lead, []
            continue
        if fence and len(fence[2]) >= len(opening[2]):
            opens = fence[3] or (not depth and opening[3] in MARKDOWN and _begins_inner_block(text[end:]))
            depth += 1 if opens else -1
        if depth < 0:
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
    fence = max(re.findall("`{3,}", code), default="``") + "`"
    return f"File: {path}\n{fence}{language}\n{code.rstrip()}\n{fence}"


def _begins_inner_block(rest: str) -> bool:
    """Whether the fence before `rest`, which names no language, has text right after it, a partner, and one more."""
    lines = rest.splitlines()
    languages = [fence[3] for fence in map(FENCE.fullmatch, lines) if fence]
    return len(languages) > 1 and not languages[0] and bool(lines[0].strip()) and not _label(lines[0])


def _block(language: str, lines: list[str], lead: str, end: int, is_closed: bool) -> Block:
    block = Block(language.lower(), "".join(lines), _label(lead), lead, end, is_closed)
    inside = _label_within(block, lines[0]) if lines else ""
    if not inside or block.label not in ("", inside):
        return block
    code = "".join(lines[1:])
    if lines[1:] and FENCE.fullmatch(lines[1]):  # the line and its block were put in a block of their own
        return next(blocks_in(code))._replace(label=inside, end=end)
    return block._replace(code=code, label=inside)


def _label(line: str) -> str:
    label = LABEL.fullmatch(line.rstrip())
    return label[1] or label[2] if label else ""


def _label_within(block: Block, line: str) -> str:
    """`file: out.log` is a setting, and a path is a label only in source code of its own language."""
    if bare := BARE.fullmatch(line):
        return (
            bare[1] if block.language not in SHELLS and PurePath(bare[1]).suffix == SUFFIXES.get(block.language) else ""
        )
    return "" if line.lstrip(" -").startswith("file") else _label(line)
