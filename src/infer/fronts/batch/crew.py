"""The agents that answer rows. They share one model, budget and sandbox, which a lead agent owns."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from infer.app.agent import Agent
from infer.app.conversation import Conversation
from infer.app.json_answers import answer_in_shape
from infer.app.profiles import PIPE
from infer.app.typed.prefixes import split_prefixes
from infer.core.cancel import Cancel
from infer.core.channels import Notes
from infer.core.context import Context
from infer.core.errors import InferError
from infer.core.events import Front
from infer.core.kits import Kit
from infer.core.messages import Json, Message, text_of
from infer.core.model import Request
from infer.core.rules import Rule, SendRequest
from infer.core.tools import Result, Tool
from infer.core.usage import totals
from infer.fronts.batch.pacing import OwnNotes, PacedModel
from infer.fronts.batch.source import Row
from infer.fronts.batch.task import Outcome, Task, failed
from infer.fronts.batch.template import Template
from infer.host.settings.layers import Settings

SANDBOXED_KITS = ("shell", "jobs")


class Crew:
    def __init__(self, settings: Settings, front: Front, task: Task, stop: Cancel, notes: Notes | None = None) -> None:
        self._task = task
        self._rules: list[Rule] = [Stoppable(stop)]
        self._rules += [] if task.shape is None else [answer_in_shape(task.shape, settings.workspace)]
        self._lead = lead = Agent(settings, PIPE, front, kits=())  # given the shell now, it would start a sandbox
        self.ctx = ctx = lead.ctx
        ctx.cancel = stop
        lead.stock_toolbox()
        self.budget = lead.budget
        self._model = PacedModel(ctx.model, notes or OwnNotes())
        self._kits = [self._lent(kit) if kit.name in SANDBOXED_KITS else kit for kit in ctx.tools.kits.values()]
        typed, self._keys = split_prefixes(lead, task.prompt)
        self._template = Template(typed)
        self._system = lead.system_prompt(self._keys | {"role": "user", "content": typed, "attached": True})
        self._idle: list[Agent] = []

    def answer(self, row: Row) -> Outcome:
        """Any thread may call this."""
        ctx = self.ctx
        return self.answer_in(Conversation(self._lead.settings, ctx.user, ctx.notify), row.input, Agent.run)

    def answer_in(self, conversation: Conversation, row: Any, run: Callable[[Agent, Message], Message]) -> Outcome:
        agent = self._agent_for(conversation)
        try:
            with self.ctx.cancel.on(agent.ctx.cancel.set):
                text = text_of(run(agent, self._prompt(row))).strip()
            output = text if self._task.shape is None else json.loads(text)
            outcome = Outcome({"output": output}, totals(conversation.log.entries))
        except InferError as error:
            outcome = failed(error, totals(conversation.log.entries))
        finally:
            self._release(agent)
        return outcome._replace(refused=any(each.get("refused") == "unattended" for each in conversation.log.entries))

    def close(self) -> None:
        for agent in (*self._idle, self._lead):
            agent.close()

    def _prompt(self, row: Any) -> Message:
        given = self._task.given
        content = "\n\n".join(filter(None, [given["content"], *self._template.fill(row)]))
        return given | self._keys | {"content": content, "attached": True, "outside": "a row of the batch"}

    def _agent_for(self, conversation: Conversation) -> Agent:
        with suppress(IndexError):
            agent = self._idle.pop()
            agent.conversation, agent.ctx.conversation, agent.ctx.log = conversation, conversation.id, conversation.log
            return agent
        shared: Json = {"rules": self._rules, "model": self._model, "kits": self._kits}
        agent = Agent(self._lead.settings.copy(), PIPE, self.ctx.front, conversation=conversation, **shared)
        agent.ctx.system = self._system
        agent.spend_from(self.budget)
        return agent

    def _release(self, agent: Agent) -> None:
        """Assembling an agent costs more than a row, so it is kept, unless a tool may have left something in it."""
        if any(entry["role"] == "tool" for entry in agent.ctx.log.entries):
            agent.close()
        else:
            self._idle.append(agent)

    def _lent(self, kit: Kit) -> Kit:
        """Its tools run in the lead's sandbox."""

        def run(tool: Tool, _: Context, arguments: Json) -> Result:
            return tool.run(self.ctx, arguments)

        return kit._replace(open=lambda: [tool._replace(run=partial(run, tool)) for tool in kit.open()])


class Stoppable(Rule):
    """The start of a turn clears the agent's own token, so a stop at that moment would be missed."""

    def __init__(self, stop: Cancel) -> None:
        self._stop = stop

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        self._stop.check()
        return proceed(request)
