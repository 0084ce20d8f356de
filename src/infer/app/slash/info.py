"""The chat's circumstances on one page."""

from infer.app.chat import Chat
from infer.app.chat.status_line import Status
from infer.app.slash.context import context_bar
from infer.core.context import Context
from infer.core.tokens import tokens_in
from infer.core.usage import totals
from infer.core.version import VERSION
from infer.host.meter import Meter, context_use
from infer.kits import knowledge
from infer.kits.mcp.server import Server
from infer.kits.mcp.servers import Servers
from infer.kits.skills import loading


def info(chat: Chat, text: str) -> str:
    ctx = chat.ctx
    chat.settle_system_prompt()
    glance = Status(ctx).indicators()
    facts = {
        "Version": VERSION,
        "Model": ctx.model.name,
        "Mode": ctx.mode,
        "Folder": ctx.workspace,
        "Branch": glance.get("git_branch"),
        "Conversation": ctx.conversation,
        "Messages": str(len(ctx.log.context)),
        "Context": context_bar(*context_use(ctx)),
        "Preamble": f"about {ctx.use(Meter).preamble():,} tokens of system prompt and tool definitions",
        "Knowledge": _knowledge(ctx),
        "Skills": _skills(ctx),
        "Spent": totals(ctx.log.entries).text(ctx.settings["pricing.currency"]),
        "At hand": ", ".join(glance[name] for name in ("tools", "mcp", "a2a_agents") if name in glance),
        "MCP servers": ", ".join(map(_server, servers.switched_on())) if (servers := ctx.peek(Servers)) else "",
        "Loaded kits": ", ".join(ctx.log.kits),
        "At work": ", ".join(glance[name] for name in ("background_shells", "a2a_tasks") if name in glance),
    }
    return "\n".join(f"{name:14}{value}" for name, value in facts.items() if value)


def _knowledge(ctx: Context) -> str:
    names = ", ".join(knowledge.loaded(ctx.settings))
    return names and f"{names}: about {tokens_in(knowledge.prompt(ctx)):,} tokens of the preamble"


def _skills(ctx: Context) -> str:
    names = ", ".join(loading.loaded(ctx))
    return names and f"{names}: {loading.loaded_chars(ctx):,} characters"


def _server(server: Server) -> str:
    tools = server.saved.names
    return server.name if tools is None else f"{server.name} ({len(tools)} tools)"
