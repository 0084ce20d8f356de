"""A server's listing as tools named SERVER__TOOL."""

import json
from fnmatch import fnmatchcase
from functools import partial
from typing import TYPE_CHECKING

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.core.tools import Effect, Result, Tool, tool
from infer.kits.mcp.content import link, result_of
from infer.kits.mcp.listing import safe_name
from infer.kits.mcp.server import Server, Unreachable

if TYPE_CHECKING:
    from mcp import Client

LONGEST_DESCRIPTION = 2000


def tools_in(server: Server, listing: Json) -> list[Tool]:
    own = {each["name"]: _remote(server, each) for each in listing["tools"]}
    added = {each.name: each for each in _resource_tools(server)} if listing["resources"] else {}
    included, excluded = server.entry.words("include_tools") or ["*"], server.entry.words("exclude_tools")
    return [
        each._replace(name=safe_name(server.stem + name), switched_on=True)
        for name, each in (own | added | own).items()
        if _matches(name, included) and not _matches(name, excluded)
    ]


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _effects(server: Server, hints: Json) -> Effect:
    """Even a read sends its arguments, unless the server runs here and says that it reaches nothing beyond."""
    if not hints.get("readOnlyHint"):
        return Effect.OUTSIDE | Effect.SENDS | Effect.ACTS
    stays_here = not server.entry.url and hints.get("openWorldHint") is False
    return Effect.OUTSIDE if stays_here else Effect.OUTSIDE | Effect.SENDS


def _remote(server: Server, listed: Json) -> Tool:
    return Tool(
        listed["name"],
        listed.get("description", "")[:LONGEST_DESCRIPTION],
        {"type": "object", "properties": {}} | listed["inputSchema"],
        _effects(server, listed.get("annotations", {})),
        partial(_call, server, listed["name"]),
        check=lambda arguments, schema: arguments,
    )


def _call(server: Server, name: str, ctx: Context, arguments: Json) -> Result:
    try:
        answer = server.ask(lambda client: client.call_tool(name, arguments), ctx.cancel)
    except Unreachable:
        raise
    except ToolError as error:
        return result_of(ctx, [{"text": str(error)}], error=True)
    blocks = [block.model_dump(mode="json", by_alias=True) for block in answer.content]
    if not blocks and answer.structured_content is not None:
        blocks = [{"text": json.dumps(answer.structured_content, ensure_ascii=False)}]
    return result_of(ctx, blocks, error=answer.is_error)


def _resource_tools(server: Server) -> list[Tool]:
    @tool(_effects(server, {"readOnlyHint": True, "openWorldHint": False}))
    def list_resources(ctx: Context) -> Result:
        """List this server's resources and URI templates."""
        return result_of(ctx, ({"text": link(each)} for each in server.ask(_resources, ctx.cancel)))

    @tool(_effects(server, {"readOnlyHint": True}))
    def read_resource(ctx: Context, uri: str) -> Result:
        """Read one of this server's resources."""
        answer = server.ask(lambda client: client.read_resource(uri), ctx.cancel)
        return result_of(ctx, (each.model_dump(mode="json", by_alias=True) for each in answer.contents))

    return [list_resources, read_resource]


async def _resources(client: "Client") -> list[Json]:
    from infer.kits.mcp.connection import every_page

    fixed = await every_page(client.list_resources, "resources")
    return fixed + await every_page(client.list_resource_templates, "resource_templates")
