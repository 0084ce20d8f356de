"""A call of `write` or `edit` is worked out in memory first. That gives its preview, and makes it all or none."""

from typing import NamedTuple

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.core.tools import Result
from infer.host.editing import disk
from infer.host.editing.diff import diff
from infer.host.editing.encoding import UNDECODED, Encoding, encoding_of, plain
from infer.host.editing.previews import Previews
from infer.host.editing.syntax import syntax_error
from infer.host.sandbox.boundary import Boundary
from infer.host.secrets import Secrets
from infer.kits.files.missing import no_such_file
from infer.kits.files.replacing import edited, overwritten, places
from infer.kits.files.seen import digest, last_seen, seen_note


class File(NamedTuple):
    path: str  # as the model named it
    real: str
    data: bytes | None  # None if it is yet to be made
    encoding: Encoding
    text: str
    is_known: bool  # whether the model has read it, or need not


class Change(NamedTuple):
    text: str
    data: bytes
    summary: str


def preview(ctx: Context, arguments: Json) -> str:
    with disk.explained("change", arguments["path"]):
        file = _open(ctx, arguments["path"])
        change = _work_out(ctx, file, arguments)
    ctx.use(Previews).remember(arguments, (file.real, file.data and digest(file.data)))
    return _diff(ctx, file, change)


def apply(ctx: Context, arguments: Json) -> Result:
    with disk.explained("change", arguments["path"]):
        file = _open(ctx, arguments["path"])
        ctx.use(Previews).confirm(arguments, (file.real, file.data and digest(file.data)))
        change = _work_out(ctx, file, arguments)
        warning = _new_syntax_error(file, change)
        if change.data != file.data:
            disk.save(file.real, file.data, change.data)
    ctx.use(Secrets).refresh(file.path)  # the change may have added one
    shown = {"diff": text} if (text := _diff(ctx, file, change)) else {}
    return Result(change.summary + warning, extra=shown | (seen_note(file.real, change.data) if file.is_known else {}))


def _diff(ctx: Context, file: File, change: Change) -> str:
    before, after = (ctx.use(Secrets).mask(plain(text)) for text in (file.text, change.text))
    return diff(file.path, None if file.data is None else before, after)


def _open(ctx: Context, path: str) -> File:
    real = ctx.use(Boundary.of).may_write(path)
    if path.endswith("/"):
        raise ToolError(f"{path} names a folder. Give the path of a file; its folders are made for it.")
    data, seen = disk.load(real), last_seen(ctx, real)
    if seen and data is not None and seen != digest(data):
        raise disk.Changed
    if not (encoding := encoding_of(data or b"")):
        raise ToolError(f"{path} is binary, not text. To replace it, delete it first.")
    try:
        text = encoding.decode(data or b"")
    except UnicodeDecodeError:
        raise ToolError(f"{path} begins as {encoding.codec} but is damaged. Repair it with iconv -c first.") from None
    is_known = bool(seen) or not text or not ctx.settings["tools.safety.read_before_write"]
    return File(path, real, data, encoding, text, is_known)


def _work_out(ctx: Context, file: File, arguments: Json) -> Change:
    edits = arguments.get("edits", [])
    if any(UNDECODED.search(text) for text in (arguments.get("content", ""), *(edit["new_string"] for edit in edits))):
        raise ToolError("The new text has half of a surrogate pair. Send whole characters.")
    text, summary = _edit(ctx, file, edits) if edits else _write(ctx, file, arguments["content"])
    try:
        return Change(text, file.encoding.encode(text), summary)
    except UnicodeEncodeError as error:
        raise ToolError(
            f"{file.path} is in {file.encoding.codec}, which has no {text[error.start]!r}. "
            "Do without that character, or convert the file with iconv first."
        ) from None


def _write(ctx: Context, file: File, content: str) -> tuple[str, str]:
    if not file.is_known:
        raise ToolError(f"{file.path} exists, and you have not read it. Read it first, or use edit.")
    text = overwritten(ctx.use(Secrets), file.text, content if file.data is None else content.removeprefix("\ufeff"))
    if file.data is None:
        return text, f"Created {file.path} ({_length(text)})."
    return text, f"Wrote {file.path} ({_length(text)}, in place of {_length(file.text)})."


def _edit(ctx: Context, file: File, edits: list[Json]) -> tuple[str, str]:
    if file.data is None and edits[0]["old_string"]:
        raise no_such_file(ctx, file.path, file.real)
    text, lines = file.text, []
    for number, edit in enumerate(edits, 1):
        try:
            text, found = edited(ctx.use(Secrets), text, edit, tolerant=file.is_known)
        except ToolError as error:
            which = f"Edit {number} of {len(edits)} failed, so none was made: " if len(edits) > 1 else ""
            raise ToolError(f"{which}{error}") from None
        lines += found
    return text, f"Edited {file.path} at {places(lines)}."


def _length(text: str) -> str:
    count = len(plain(text).removesuffix("\n").split("\n")) if text else 0
    return f"{count} line{'s' * (count != 1)}"


def _new_syntax_error(file: File, change: Change) -> str:
    error = syntax_error(file.real, plain(change.text).removeprefix("\ufeff"))
    if not error or (file.text and syntax_error(file.real, plain(file.text))):
        return ""
    return f"\nIt is saved, but now has a syntax error. Fix it: {error}"
