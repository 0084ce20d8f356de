"""Reading, writing and editing files. The work is imported on first use, as this module loads at every start."""

from typing import Annotated, Any, NotRequired, TypedDict

from infer.core.context import Context
from infer.core.messages import Json
from infer.core.tools import Effect, Result, tool


class Edit(TypedDict):
    old_string: str
    new_string: str
    replace_all: NotRequired[bool]


def _check(arguments: Json, schema: Json) -> Json:
    from infer.host.editing.arguments import fit_file_arguments

    return fit_file_arguments(arguments, schema)


def _preview(ctx: Context, arguments: Json) -> str:
    from infer.kits.files.changes import preview

    return preview(ctx, arguments)


def _apply(ctx: Context, **arguments: Any) -> Result:
    from infer.kits.files.changes import apply

    return apply(ctx, arguments)


@tool(Effect.READS, check=_check)
def read(ctx: Context, path: str, offset: Annotated[int, "first line or PDF page"] = 1, limit: int = 0) -> Result:
    """Read a text file (lines are numbered), folder, image or PDF."""
    from infer.kits.files.reading import read_path

    return read_path(ctx, path, offset, limit)


@tool(Effect.WRITES, check=_check, preview=_preview)
def write(ctx: Context, path: str, content: str) -> Result:
    """Create a file, or replace all of one that you have read."""
    return _apply(ctx, path=path, content=content)


@tool(Effect.WRITES, check=_check, preview=_preview)
def edit(ctx: Context, path: str, edits: list[Edit]) -> Result:
    """Replace text in a file. Copy each old_string exactly, without line numbers; it must occur once."""
    return _apply(ctx, path=path, edits=edits)
