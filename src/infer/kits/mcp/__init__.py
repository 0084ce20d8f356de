"""MCP servers as kits. One that is not used costs a line in the request: no process, and no import of the SDK."""

from collections.abc import Iterator

from infer.core.context import Context
from infer.core.kits import Kit
from infer.core.messages import Json, Message
from infer.core.model import Request
from infer.core.rules import Rule, RunTurn, SendRequest
from infer.core.slash import SlashCommand
from infer.kits.mcp.servers import Servers


class Switching(Rule):
    """Servers that a live entry names under `mcp`, and those of loaded skills, are on and loaded."""

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        ctx.use(Servers).forget_failures()
        return proceed(prompt)

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        if not request.aside and ctx.use(Servers).update_kits():
            request = ctx.with_current_tools(request)
        return proceed(request)


def kits(ctx: Context) -> list[Kit]:
    return ctx.use(Servers).offer(named_only=False)


def rules(ctx: Context) -> list[Rule]:
    return [Switching()]


def commands(ctx: Context) -> Iterator[SlashCommand]:
    from infer.kits.mcp.prompts import commands_of

    return (command for server in ctx.use(Servers).switched_on() for command in commands_of(server))


def prefix(ctx: Context, typed: str) -> tuple[str, Json] | None:
    """`/mcp a,b PROMPT`."""
    words = typed.split(maxsplit=2)
    if words[0] != "/mcp" or not words[2:]:
        return None
    from infer.kits.mcp.verbs import VERBS

    return None if words[1] in VERBS else (words[2], {"mcp": ctx.use(Servers).checked(words[1])})
