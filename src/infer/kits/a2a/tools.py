"""The tools. A subagent has tasks of its own, but uses the connections of the conversation that made the kit."""

from typing import TYPE_CHECKING, Annotated

from infer.core.context import Context
from infer.core.tools import Effect, Result, Tool, tool
from infer.host import extras
from infer.kits.a2a.tasks import Tasks

if TYPE_CHECKING:
    from infer.kits.a2a.remote import Remote

AgentName = Annotated[str, "A configured agent's name or URL"]


class AgentTools:
    def __init__(self, owner: Context) -> None:
        self._owner = owner

    def all(self) -> list[Tool]:
        return [
            tool(Effect.OUTSIDE)(self.a2a_query_agent),
            tool(Effect.SENDS | Effect.ACTS | Effect.OUTSIDE)(self.a2a_submit_task),
            tool(Effect.OUTSIDE)(self.a2a_query_task),
            tool(Effect.ACTS | Effect.OUTSIDE)(self.a2a_cancel_task),
        ]

    def a2a_query_agent(self, ctx: Context, agent_url: AgentName) -> str:
        """Read a remote agent's card: what it is for, and its skills."""
        return self._remote(agent_url).describe(ctx.cancel)

    def a2a_submit_task(
        self,
        ctx: Context,
        agent_url: AgentName,
        task_description: str,
        context_id: Annotated[str, "To go on from an earlier task"] = "",
    ) -> Result:
        """Give a remote agent a task. If it takes a while, the result arrives later as a message: do not poll.
        If the agent asked for input, this sends the answer to that task."""
        return ctx.use(Tasks).submit(self._remote(agent_url), task_description, context_id)

    def a2a_query_task(self, ctx: Context, agent_url: AgentName, task_id: str, context_id: str = "") -> Result:
        """Get a remote task's state, and its result if it has one."""
        remote = self._remote(agent_url)
        return ctx.use(Tasks).take(remote, remote.look(task_id, ctx.cancel))

    def a2a_cancel_task(self, ctx: Context, agent_url: AgentName, task_id: str) -> Result:
        """Stop a remote task."""
        remote = self._remote(agent_url)
        return ctx.use(Tasks).take(remote, remote.cancel(task_id, ctx.cancel))

    def _remote(self, name: str) -> "Remote":
        extras.require("a2a", "Reaching an A2A agent")
        from infer.kits.a2a.remote import Remotes

        return self._owner.use(Remotes).find(name)
