"""The chat's circumstances on one page."""

from infer.app.chat import Chat
from infer.app.slash.context import context_bar
from infer.app.status_line import Status
from infer.core.usage import totals
from infer.core.version import VERSION
from infer.host.meter import Meter, context_use


def info(chat: Chat, text: str) -> str:
    ctx = chat.ctx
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
        "Spent": totals(ctx.log.entries).text(ctx.settings["pricing.currency"]),
        "At hand": ", ".join(glance[name] for name in ("tools", "mcp", "a2a_agents") if name in glance),
        "Loaded kits": ", ".join(ctx.log.kits),
        "At work": ", ".join(glance[name] for name in ("background_shells", "a2a_tasks") if name in glance),
    }
    return "\n".join(f"{name:14}{value}" for name, value in facts.items() if value)
