"""From what the model asks for to a task."""

from typing import Annotated, Literal, NotRequired, TypedDict

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.subagent import Task
from infer.host.agents.subagents import Definition, definitions

Access = Literal["ReadOnly", "ReadWrite"]


class Order(TypedDict):
    description: str
    label: NotRequired[str]
    agent: NotRequired[Annotated[str, "a defined agent"]]
    model: NotRequired[str]
    system_prompt: NotRequired[str]
    type: NotRequired[Access]


def task_for(ctx: Context, order: Order, shared: Order) -> Task:
    """`shared` fills in what the order leaves out."""
    given = {key: str(value) for each in (shared, order) for key, value in each.items() if value}
    if not (prompt := given.get("description", "")).strip():
        raise ToolError("Each task needs a description.")
    label = " ".join((given.get("label") or given.get("agent") or prompt).split())[:40]
    task = Task(prompt, label, given.get("system_prompt", ""), given.get("model", ""))
    if "agent" in given:
        defined = _defined(ctx, given["agent"])
        system = f"{defined.system}\n\n{task.system}".strip()
        task = Task(prompt, label, system, task.model or defined.model, defined.tools, defined.agents)
    if task.model and task.model not in (named := _named_models(ctx)):
        raise ToolError(f"The user has not named the model {task.model!r}. Leave it out, or use: {', '.join(named)}.")
    return task._replace(read_only=given["type"] == "ReadOnly")


def _defined(ctx: Context, name: str) -> Definition:
    allowed = [each for each in ctx.use(definitions).values() if ctx.subagents.may_start(each.id)]
    by_name = {each.name.lower(): each for each in allowed} | {each.id.lower(): each for each in allowed}
    if name.lower() not in by_name:
        ids = ", ".join(each.id for each in allowed) or "none"
        raise ToolError(f"There is no agent {name!r}. Leave it out, or use a defined one: {ids}.")
    return by_name[name.lower()]


def _named_models(ctx: Context) -> list[str]:
    """Any other could send the conversation to a vendor, or start a download, that the user never chose."""
    settings = ctx.settings
    defined = [each.model for each in ctx.use(definitions).values() if each.is_users_own]
    named = [ctx.model.name, settings["tools.agent.model"], *settings["models"], *settings["agent.fallback_models"]]
    return list(dict.fromkeys(filter(None, [*named, *defined])))
