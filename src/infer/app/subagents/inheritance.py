"""A subagent's agent: made like its parent, and never able to do more."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from infer.app.agent import Agent
from infer.app.conversation import Conversation
from infer.app.kits import KITS
from infer.core.cancel import Cancel
from infer.core.context import Context
from infer.core.kits import Kit
from infer.core.messages import Message
from infer.core.rules import Rule, RunCall, RunTurn, T, Write
from infer.core.subagent import Task
from infer.core.tools import CHANGES, Invocation, Result, Tool
from infer.host.settings.layers import Settings
from infer.rules.budget import Budget
from infer.rules.checkpoint import Checkpoint
from infer.rules.permission.remembered import Grants

if TYPE_CHECKING:
    from infer.app.subagents.child import Child


def conversation_for(parent: Agent) -> Conversation:
    ctx = parent.ctx
    return Conversation(parent.settings, ctx.user, ctx.notify, parent=parent.conversation.parent or ctx.conversation)


def settings_for(task: Task, parent: Agent) -> Settings:
    settings = parent.settings.copy()
    settings.override("agent.model", task.model or settings["tools.agent.model"] or parent.ctx.model.name)
    return settings


def system_for(task: Task, parent: Context) -> str:
    return task.system or f"{parent.system}\n\n{parent.prompts('subagent')}".lstrip()


def agent_for(child: "Child", parent: Agent) -> Agent:
    task, settings, depth = child.task, settings_for(child.task, parent), parent.subagents.depth + 1
    kits = kits_within(parent.ctx, task, may_delegate=depth < settings["tools.agent.max_depth"])
    profile = parent.profile._replace(is_interactive=False)
    agent = Agent(settings, profile, child, conversation=child.conversation, kits=kits)
    agent.subagents.depth, agent.subagents.agents = depth, task.agents
    ctx = agent.ctx
    ctx.mode, ctx.inbox = parent.ctx.mode, child.inbox
    ctx.system = system_for(task, parent.ctx)
    ctx.rules = [Tether(parent.ctx, child.stop), *(_inherited(rule, parent.ctx) for rule in ctx.rules)]
    child.activity.begin(ctx.model.name, task.system)
    return agent


class Tether(Rule):
    """The child stops when it is told to, and shares its parent's mode and grants as they change."""

    def __init__(self, parent: Context, stop: Cancel) -> None:
        self._parent, self._stop = parent, stop

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        with self._stop.on(ctx.cancel.set):
            return proceed(prompt)

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        own, parents = ctx.use(Grants), self._parent.use(Grants)
        ctx.mode, own.writes = self._parent.mode, parents.writes
        result = proceed(invocation)
        parents.writes |= own.writes
        return result


class ParentsCheckpoint(Checkpoint):
    """What a child changes belongs to its parent's turn."""

    def __init__(self, parents: Rule) -> None:
        self._parents = parents

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        return proceed(prompt)

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        return self._parents.around_call(ctx, invocation, proceed)

    def around_write(self, ctx: Context, write: Write, proceed: Callable[[Write], T]) -> T:
        return self._parents.around_write(ctx, write, proceed)


def _inherited(rule: Rule, parent: Context) -> Rule:
    if not isinstance(rule, Budget | Checkpoint):
        return rule
    parents = next(each for each in parent.rules if isinstance(each, type(rule)))
    return ParentsCheckpoint(parents) if isinstance(rule, Checkpoint) else parents


def kits_within(parent: Context, task: Task, *, may_delegate: bool) -> Iterator[Kit]:
    withheld = {
        "plan",
        "panes",
        *(name for name, row in KITS.items() if row.needs_user),
    }  # the user deals with the parent
    withheld |= set() if may_delegate else {"subagents"}
    for kit in parent.tools.kits.values():
        if kit.name not in withheld and ((names := tuple(filter(task.tools.admits, kit.tools))) or kit.prefix):
            yield _narrowed(kit._replace(tools=names), task)


def _narrowed(kit: Kit, task: Task) -> Kit:
    def open_kit() -> Iterator[Tool]:
        admitted = (tool for tool in kit.open() if task.tools.admits(tool.name))
        return (tool for tool in admitted if not (task.read_only and tool.effects & CHANGES))

    return kit._replace(open=open_kit, resident=kit.resident or "*" not in task.tools.allow)
