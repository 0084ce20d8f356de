"""The extension as the pipe has it: a server is there only if it is named."""

from infer.core.context import Context
from infer.core.kits import Kit
from infer.kits.mcp import prefix, rules
from infer.kits.mcp.servers import Servers

__all__ = ["kits", "prefix", "rules"]


def kits(ctx: Context) -> list[Kit]:
    return ctx.use(Servers).offer(named_only=True)
