"""Agents that work for an agent. Every start imports this file; the rest waits for the first subagent."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from infer.core.context import Context
from infer.core.messages import Message
from infer.core.model import Request
from infer.core.rules import Rule, RunTurn, SendRequest

if TYPE_CHECKING:
    from infer.app.agent import Agent
    from infer.app.subagents.child import Child
    from infer.app.subagents.team import Team
    from infer.core.subagent import Names, Task


class Delegation(Rule):
    """To tools it is `ctx.subagents`. As a rule, it keeps the parent in step with those in the background."""

    def __init__(self, agent: "Agent") -> None:
        self.depth = 0
        self.agents: Names | None = None
        self._agent = agent
        self._team: Team | None = None

    @property
    def started(self) -> Mapping[str, "Child"]:
        return self._team.children if self._team else {}

    def may_start(self, agent: str) -> bool:
        return not self.agents or self.agents.admits(agent)

    def run(self, tasks: Sequence["Task"]) -> Sequence["Child"]:
        return self._agent.ctx.use(self._form_team).run(tasks)

    def start(self, tasks: Sequence["Task"]) -> Sequence["Child"]:
        return self._agent.ctx.use(self._form_team).start(tasks, background=True)

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        try:
            reply = proceed(prompt)
            return self._team.see_through(reply, proceed) if self._team else reply
        except BaseException as cause:
            if self._team:
                self._team.break_off(cause)
            raise

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        if request.aside and ctx.settings["subagent.show"]:
            from infer.app.subagents.activity import Asides

            return ctx.use(Asides).show(request, proceed)
        if self._team and not request.aside:
            self._team.catch_up()
        return proceed(request)

    def _form_team(self, ctx: Context) -> "Team":
        from infer.app.subagents.team import Team

        self._team = Team(self._agent)
        return self._team
