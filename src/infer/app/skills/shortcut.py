"""`/name PROMPT` as a prefix, where there is no chat to take it for a command."""

from infer.core.context import Context
from infer.core.messages import Json
from infer.core.slash import first_word

RESERVED = ("think", "nothink", "mcp", "news", "mail", "start")


def prefix(ctx: Context, typed: str) -> tuple[str, Json] | None:
    from infer.app.slash.table import COMMANDS
    from infer.kits.skills.catalog import Catalog

    name, rest = first_word(typed[1:])
    is_taken = name in RESERVED or any(name in command.names for command in COMMANDS)
    if is_taken or not ctx.settings["agent.skills.enabled"] or name not in ctx.use(Catalog.of).skills:
        return None
    return rest or ctx.prompts("skill-alone", name=name), {"skills": [name]}
