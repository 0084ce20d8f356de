"""How a tool call looks in an editor: its kind, its title, the place that it touches and its diff."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from acp import schema

from infer.app.conversation.frames import unframed
from infer.app.conversation.transcript import fenced
from infer.core.context import Context
from infer.core.errors import InferError, ToolError
from infer.core.messages import Call, Json, Message, images_of, text_of
from infer.fronts.describing import describe_call
from infer.host.conversations.store import new_id
from infer.host.terminal import spelled_out

KINDS: dict[str, schema.ToolKind] = {
    "read": "read",
    "tree": "read",
    "write": "edit",
    "edit": "edit",
    "delete": "delete",
    "grep": "search",
    "glob": "search",
    "web_search": "search",
    "web_fetch": "fetch",
    "bash": "execute",
    "todo": "think",
    "request_plan_approval": "switch_mode",
}
SUBJECTS = ("pattern", "query", "url", "path", "title", "question", "name")  # the first that a call has is its title
HUNK = re.compile(r"^@@ -\S+ \+(\d+).*\n((?:[-+ \\].*\n?)*)", re.MULTILINE)
CUT_SHORT = re.compile(r"\n(\[.*\])\Z")  # the line that ends the preview of a very long change


def preview_of(ctx: Context, call: Call) -> str:
    """The diff that a write or an edit is about to make. Empty if it must fail, which its result will explain."""
    if KINDS.get(call.name) != "edit":
        return ""
    try:
        tool = ctx.tools.find(call.name)
        return tool.preview(ctx, tool.check(call.arguments, tool.parameters)) if tool.preview else ""
    except InferError:
        return ""


def started(call: Call, preview: str, workspace: Path) -> schema.ToolCallStart:
    try:
        arguments = call.arguments
    except ToolError:
        arguments = {}
    kind, named = KINDS.get(call.name, "other"), arguments.get("path") or arguments.get("file_path")
    path = os.path.normpath(workspace / named) if isinstance(named, str) else ""
    subject = next((arguments[key] for key in SUBJECTS if key in arguments), named or "")
    title = describe_call(call).removeprefix("$ ") if kind == "execute" else f"{call.name} {subject}".strip()
    diffs: list[Any] = [*(_hunks(path, preview) if preview else _as_requested(path, arguments))]
    diffs += map(shown, CUT_SHORT.findall(preview))
    hunk = HUNK.search(preview)
    return schema.ToolCallStart(
        tool_call_id=new_id(),  # some providers number their calls from 0 in every reply
        title=spelled_out(title),
        kind=kind,
        status="in_progress",
        content=diffs if path and kind == "edit" else [],
        locations=[schema.ToolCallLocation(path=path, line=int(hunk[1]) if hunk else None)] if path else [],
        raw_input=arguments,
    )


def finished(call: schema.ToolCallStart, result: Message) -> schema.ToolCallProgress:
    """A diff stays only if it was made."""
    has_failed = bool(result.get("error"))
    blocks = blocks_of(verbatim(unframed(text_of(result))), images_of(result))
    output: list[Any] = [schema.ContentToolCallContent(content=block) for block in blocks]
    return schema.ToolCallProgress(
        tool_call_id=call.tool_call_id,
        status="failed" if has_failed else "completed",
        content=output if has_failed else call.content or output,
    )


def words(text: str) -> schema.TextContentBlock:
    return schema.TextContentBlock(text=text.encode(errors="replace").decode())  # JSON cannot carry half a character


def shown(text: str) -> schema.ContentToolCallContent:
    return schema.ContentToolCallContent(content=words(text))


def blocks_of(text: str, images: Sequence[str]) -> Iterator[schema.TextContentBlock | schema.ImageContentBlock]:
    if text:
        yield words(text)
    for url in images:
        kind, is_inline, data = url.removeprefix("data:").partition(";base64,")
        yield schema.ImageContentBlock(mime_type=kind, data=data) if is_inline else words(url)


def verbatim(text: str) -> str:
    """Editors render Markdown, which would spoil columns and hide parts of a command."""
    return text and fenced(text.rstrip())


def _hunks(path: str, diff: str) -> Iterator[schema.FileEditToolCallContent]:
    for _, body in HUNK.findall(diff):
        lines = re.findall(r"^([-+ ])(.*)\n?(\\.*)?", body, re.MULTILINE)  # a backslash says "no newline at the end"
        old, new = ("".join(text + "\n" * (not end) for mark, text, end in lines if mark != other) for other in "+-")
        is_new = diff.startswith("--- /dev/null")
        yield schema.FileEditToolCallContent(path=path, old_text=None if is_new else old, new_text=new)


def _as_requested(path: str, arguments: Json) -> Iterator[schema.FileEditToolCallContent]:
    """For a saved call, whose file has moved on since."""
    edits = arguments.get("edits")
    for edit in edits if isinstance(edits, list) else [arguments]:
        match edit:
            case {"old_string": str(old), "new_string": str(new)}:
                yield schema.FileEditToolCallContent(path=path, old_text=old, new_text=new)
            case {"content": str(new)}:
                yield schema.FileEditToolCallContent(path=path, new_text=new)
