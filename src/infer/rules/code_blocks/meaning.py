"""What a code block is: a command, a file's new content, a quotation, or a fragment that must not be saved."""

import re
from typing import NamedTuple

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Call, calls_of, text_of
from infer.host.editing import disk
from infer.host.sandbox.boundary import Boundary
from infer.rules.code_blocks.blocks import Block

DEFINITION = re.compile(r"^\s*(?:(?:export|pub|async) )*(?:def|class|function|func|fn) (\w+)", re.MULTILINE)


class Fragment(NamedTuple):
    """Asked for a whole file, a small model may give only the part that it changed."""

    path: str
    lost: str


def meaning_of(ctx: Context, block: Block) -> Call | Fragment | None:
    if not block.code.strip():
        return None
    if block.is_command:
        return Call.of("bash", command=block.code.strip())
    task = text_of(ctx.log.turn()[0])
    if not (path := block.label or _likely_path(ctx, block, task)):
        return None
    old = _present_text(ctx, path)
    is_quoted = block.code.strip() == old.strip() if block.label else block.code.strip() in old
    if is_quoted:
        return None
    if lost := _losses(old, block.code, task):
        return Fragment(path, lost)
    return Call.of("write", path=path, content=block.code)


def _likely_path(ctx: Context, block: Block, task: str) -> str:
    """The file that the block is most like, or else the only one of its language that is spoken of."""
    lines = _lines(block.code)
    likeness = {path: len(lines & _lines(_present_text(ctx, path))) / len(lines) for path in _known_files(ctx)}
    if max(likeness.values(), default=0) >= 0.5:
        return max(likeness, key=likeness.__getitem__)
    names = block.paths_in(block.lead) or block.paths_in(task)
    if len(names) != 1:
        return ""
    name = names.pop()
    return name if name in likeness else next((path for path in likeness if path.endswith(f"/{name}")), name)


def _known_files(ctx: Context) -> list[str]:
    """Those that were read or written, the latest first."""
    replies = (message for message in reversed(ctx.log.context) if message.keys() & {"read_ahead", "as_written"})
    return list(
        dict.fromkeys(path for reply in replies for call in calls_of(reply) if (path := call.arguments.get("path")))
    )


def _losses(old: str, new: str, task: str) -> str:
    """What `new` leaves out for no reason that the task gives."""
    kept = {*DEFINITION.findall(new), *re.findall(r"\w+", task)}
    if lost := [name for name in DEFINITION.findall(old) if name not in kept]:
        return ", ".join(dict.fromkeys(lost))
    return "most of its lines" if len(_lines(new)) * 2 <= len(_lines(old)) else ""


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()} - {""}


def _present_text(ctx: Context, path: str) -> str:
    try:
        return (disk.load(ctx.use(Boundary.of).may_read(path)) or b"").decode(errors="replace")
    except (ToolError, OSError, ValueError):
        return ""  # `write` says what is wrong
