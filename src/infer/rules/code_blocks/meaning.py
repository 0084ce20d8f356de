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
STATEMENT = re.compile(r"^(?!def |class |import |from )\w", re.MULTILINE)  # of Python, that does more than define
WORD = re.compile(r"\w+")


class Fragment(NamedTuple):
    """Asked for a whole file, a small model may give only the part that it changed."""

    path: str
    lost: str


def meaning_of(ctx: Context, block: Block, runs_scripts: bool) -> Call | Fragment | None:
    code, task = block.code.strip(), text_of(ctx.log.turn()[0])
    if not code or (not block.label and all(line.startswith("#") for line in _lines(code))):
        return None
    if block.is_command:
        return Call.of("bash", command=f"set -e\n{code}" if "\n" in code else code)
    sure = block.label or _file_like(ctx, block)
    path = sure or _file_spoken_of(ctx, block, task)
    old = _present_text(ctx, path) if path else ""
    if code == old.strip() or (not block.label and code in old):
        return None
    lost = _losses(old, code, task)
    if not sure and (lost or not path) and block.language == "python" and STATEMENT.search(code):
        return Call.of("bash", command=f"python3 - <<'PYTHON'\n{code}\nPYTHON") if runs_scripts else None
    if not path:
        return None
    return Fragment(path, lost) if lost else Call.of("write", path=path, content=block.code)


def _file_like(ctx: Context, block: Block) -> str:
    """The file that has most of the block's lines, if it has half."""
    lines = _lines(block.code)
    shared = {path: len(lines & _lines(_present_text(ctx, path))) for path in _known_files(ctx)}
    return max(shared, key=shared.__getitem__) if max(shared.values(), default=0) * 2 >= len(lines) else ""


def _file_spoken_of(ctx: Context, block: Block, task: str) -> str:
    """The only file of the block's language that the line above it names, or else the task."""
    names = block.paths_in(block.lead) or block.paths_in(task)
    if len(names) != 1:
        return ""
    name, known = names.pop(), _known_files(ctx)
    return name if name in known else next((path for path in known if path.endswith(f"/{name}")), name)


def _known_files(ctx: Context) -> list[str]:
    """Those that were read or written, the latest first."""
    replies = (message for message in reversed(ctx.log.context) if message.keys() & {"read_ahead", "as_written"})
    return list(
        dict.fromkeys(path for reply in replies for call in calls_of(reply) if (path := call.arguments.get("path")))
    )


def _losses(old: str, new: str, task: str) -> str:
    """What `new` leaves out for no reason that the task gives."""
    meant_to_go = set(WORD.findall(task)) - set(WORD.findall(new))
    kept = {*DEFINITION.findall(new), *meant_to_go}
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
