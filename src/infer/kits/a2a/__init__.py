"""Giving tasks to agents elsewhere, over A2A. The SDK is imported when the first of them is reached."""

from collections.abc import Iterator

from infer.core.context import Context
from infer.core.kits import Kit
from infer.core.tools import Tool
from infer.host.agents.a2a_agents import listed
from infer.host.tools.settings import switched_on

TOOLS = ("a2a_query_agent", "a2a_submit_task", "a2a_query_task", "a2a_cancel_task")


def kits(ctx: Context) -> Iterator[Kit]:
    def open_kit() -> list[Tool]:
        from infer.kits.a2a.tools import AgentTools

        return AgentTools(ctx).all()

    if names := [name for name, agent in listed(ctx.settings).items() if agent["enabled"]]:
        yield switched_on(ctx.settings, Kit("a2a", TOOLS, open_kit, f"give tasks to remote agents: {', '.join(names)}"))
