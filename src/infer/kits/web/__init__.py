"""Searching and reading the web. The work needs the web extra, so it is imported on first use."""

from typing import Annotated

from infer.core.context import Context
from infer.core.messages import Json
from infer.core.tools import Effect, Result, tool
from infer.host import extras


def _saves_a_file(ctx: Context, arguments: Json) -> str:
    return "saves a file" if arguments.get("download") and ctx.mode == "standard" else ""


@tool(Effect.SENDS | Effect.OUTSIDE)
def web_search(
    ctx: Context, query: str, limit: int = 0, engine: Annotated[str, "only if the user names one"] = ""
) -> str:
    """Search the web. Returns titles, links and snippets."""
    extras.require("web", "Searching the web")
    from infer.host.web.search import search
    from infer.kits.web.reading import listed

    return listed(ctx, search(ctx.settings, query, ctx.cancel, engine.lower(), limit))


@tool(Effect.SENDS | Effect.OUTSIDE, insists=_saves_a_file)
def web_fetch(
    ctx: Context,
    url: str,
    download: Annotated[bool, "save it in downloads/ instead"] = False,
    offset: Annotated[int, "characters to skip"] = 0,
) -> Result:
    """Read a web page as Markdown, or text, JSON, a PDF or an image. Copy links exactly."""
    extras.require("web", "Reading the web")
    from infer.kits.web.downloads import save
    from infer.kits.web.reading import read

    return Result(save(ctx, url)) if download else read(ctx, url, offset, ctx.settings["tools.web_fetch.max_chars"])
