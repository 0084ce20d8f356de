"""MEMORY.md: a line for each entity, the newest last. Lines that people add are kept."""

import os
import re
from pathlib import Path

from infer.core.context import Context
from infer.host.files import write_private

HEADING = "# Memory Index\n\n"


def opening_text(ctx: Context, path: Path) -> str:
    """What a conversation begins with: the newest lines that fit."""
    most = max(ctx.settings["memory.max_chars"], 0)
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 4 * (most + len(HEADING)), 0))
        text = file.read().decode("utf-8-sig", "replace").replace("\r\n", "\n").removeprefix(HEADING).strip()
    if len(text) > most:
        text = "(Older entries are left out.)\n" + text[-most - 1 :].partition("\n")[2]
    return ctx.prompts("memory-index", index=text) if text and most else ""


def line_for(entity_id: str, file: str, summary: str) -> str:
    return f"- [{entity_id}]({file})" + (f" - {summary}" if summary else "") + "\n"


def append(path: Path, line: str) -> None:
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        size = file.seek(0, os.SEEK_END)
        ending = os.pread(file.fileno(), 1, max(size - 1, 0))
        file.write((("" if ending == b"\n" else "\n" if size else HEADING) + line).encode())


def lines_of(path: Path) -> list[str]:
    text = path.read_text("utf-8-sig", "surrogateescape") if path.exists() else HEADING
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")]


def file_in(line: str) -> str:
    link = re.match(r"\s*- \[.*?\]\(((?:(?!://|\]\().)*?\.md)\)", line)
    return link[1] if link else ""


def rewrite(path: Path, lines: list[str]) -> None:
    write_private(path, "".join(lines).encode(errors="surrogateescape"))


def replace(path: Path, file: str, line: str = "") -> None:
    rewrite(path, [*(old for old in lines_of(path) if f"]({file})" not in old), line])
