"""Finding text and files."""

from typing import Annotated, Literal

from infer.core.context import Context
from infer.core.tools import Effect, tool


@tool(Effect.READS)
def grep(
    ctx: Context,
    pattern: str,
    path: str = ".",
    glob: str = "",
    type: Annotated[str, "e.g. py"] = "",  # noqa: A002
    output_mode: Literal["content", "files_with_matches", "count"] = "content",
    multiline: bool = False,
    head_limit: int = 0,
    ignore_case: bool = False,
    context: Annotated[int, "lines"] = 0,
) -> str:
    """Search file contents with a ripgrep regex. Gives path:line:text."""
    from infer.kits.search.contents import Query, search
    from infer.kits.search.ripgrep import Ripgrep

    query = Query(pattern, output_mode, multiline, ignore_case, context)
    return search(ctx, Ripgrep(ctx, path, glob, type), query, head_limit)


@tool(Effect.READS)
def glob(ctx: Context, pattern: str, path: str = ".") -> str:
    """Find files by a pattern such as src/**/*.py, newest first."""
    from infer.kits.search.names import newest_files

    return newest_files(ctx, pattern, path)
