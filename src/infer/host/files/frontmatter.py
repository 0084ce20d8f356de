"""Markdown that begins with YAML between two lines of `---`."""

import json
import re
from pathlib import Path
from typing import Any

from infer.core.errors import InferError
from infer.host.files import read_text
from infer.host.files.documents import parse_mapping


def read_frontmatter(path: Path) -> tuple[dict[str, Any], str]:
    """The fields and the body, as JSON data that `cached` can keep. A file without front matter has no fields."""
    text = read_text(path)
    if not re.match(r"\s*---[ \t]*\n", text):
        return {}, text.strip()
    if not (parts := re.match(r"(?ms)(\s*---[ \t]*\n.*?)^---[ \t]*$(.*)", text)):
        raise InferError(f"{path}: the front matter never ends. Close it with a line of ---.")
    head, body = parts.groups()
    try:
        return parse_mapping(path, head), body.strip()
    except InferError:
        return parse_mapping(path, _with_prose_quoted(head)), body.strip()


def _with_prose_quoted(head: str) -> str:
    """People write `description: Use when: tests fail`, which other programs accept and YAML does not."""
    prose = r"""(?m)^([\w-]+:[ \t]+)([^\s"'\[{|>#].*:(?:[ \t].*)?)$"""
    return re.sub(prose, lambda line: line[1] + json.dumps(line[2].strip(), ensure_ascii=False), head)
