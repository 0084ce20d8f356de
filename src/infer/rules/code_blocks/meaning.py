"""What a code block is: a command, a file's new content, a quotation, or a fragment that must not be saved."""

import re
from typing import NamedTuple

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Call, calls_of
from infer.host.editing import disk
from infer.host.editing.encoding import Encoding, encoding_of, plain
from infer.host.sandbox.boundary import Boundary
from infer.host.secrets import Secrets
from infer.rules.code_blocks.blocks import SUFFIXES, Block
from infer.rules.code_blocks.losses import lines_of, losses
from infer.rules.code_blocks.task import asks_how, is_question, task_of

STATEMENT = re.compile(r"^(?!def |class |import |from )\w", re.MULTILINE)  # of Python, that does more than define


class Fragment(NamedTuple):
    path: str
    lost: str


def meaning_of(ctx: Context, block: Block, runs_scripts: bool) -> Call | Fragment | None:
    code, task = block.code.strip(), task_of(ctx)
    if block.is_void or asks_how(task):
        return None
    if block.is_command:
        command = f"set -e\n{code}" if "\n" in code else code
        return None if _quotes_a_command(ctx, block, task) else Call.of("bash", command=command)
    sure = block.label or _file_like(ctx, block)
    path = sure or _file_spoken_of(ctx, block, task)
    old = _present_text(ctx, path) if path else ""
    if code == old.strip() or (not block.label and _quotes(code, path, old)):
        return None
    lost = losses(old, code, task)
    if not sure and (lost or not path) and block.language == "python" and STATEMENT.search(code):
        return _script(code) if runs_scripts else None
    if not path or is_question(task):
        return None
    return Fragment(path, lost) if lost else Call.of("write", path=path, content=block.code)


def _script(code: str) -> Call:
    end = "PYTHON"
    while end in code:
        end += "_"
    return Call.of("bash", command=f"python3 - <<'{end}'\n{code}\n{end}")


def _quotes(code: str, path: str, text: str) -> bool:
    """Data may be quoted sorted or filtered."""
    return code in text or (not path.endswith(tuple(SUFFIXES.values())) and lines_of(code) <= lines_of(text))


def _quotes_a_command(ctx: Context, block: Block, task: str) -> bool:
    """That a file holds it is not enough, since a README also holds the command that runs the tests."""
    code = block.code.strip()
    sources = (path for path in _known_files(ctx) if is_question(task) or (path in block.lead and path not in code))
    return code not in task and any(lines_of(code) <= lines_of(_present_text(ctx, path)) for path in sources)


def _file_like(ctx: Context, block: Block) -> str:
    """The file that has most of the block's lines, if it has half, and the line above does not name a new one."""
    lines = {line for line in lines_of(block.code) if any(map(str.isalnum, line))}  # any two files share brackets
    known = _known_files(ctx)
    if (named := block.paths_in(block.lead)) and not any(path.endswith(tuple(named)) for path in known):
        return ""
    shared = {path: len(lines & lines_of(_present_text(ctx, path))) for path in known}
    return max(shared, key=shared.__getitem__) if max(shared.values(), default=0) * 2 >= len(lines) > 0 else ""


def _file_spoken_of(ctx: Context, block: Block, task: str) -> str:
    """The only file of the block's language that the line above it names, or else the task."""
    names = block.paths_in(block.lead) or block.paths_in(task)
    if len(names) != 1:
        return ""
    name, known = names.pop(), _known_files(ctx)
    return name if name in known else next((path for path in known if path.endswith((f"/{name}", f" {name}"))), name)


def _known_files(ctx: Context) -> list[str]:
    """Those that were read or written, the latest first."""
    replies = (message for message in reversed(ctx.log.context) if message.keys() & {"read_ahead", "as_written"})
    return list(
        dict.fromkeys(path for reply in replies for call in calls_of(reply) if (path := call.arguments.get("path")))
    )


def _present_text(ctx: Context, path: str) -> str:
    """As the model is shown it."""
    try:
        data = disk.load(ctx.use(Boundary.of).may_read(path)) or b""
        return ctx.use(Secrets).mask(plain((encoding_of(data) or Encoding()).decode(data)))
    except (ToolError, OSError, ValueError):
        return ""  # `write` says what is wrong
