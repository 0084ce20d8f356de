"""Handing work to other agents."""

from typing import Annotated, Literal

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.subagent import Subagent
from infer.core.tools import Result, tool
from infer.host.terminal.tables import table
from infer.kits.subagents.orders import Access, Order, task_for

MOST_TASKS = 20


# The tools declare no effects: each call that a subagent makes is judged for itself.
@tool()
def agent(
    ctx: Context,
    tasks: list[Order] | None = None,
    description: Annotated[str, "a single task, instead of tasks"] = "",
    label: str = "",
    agent: str = "",
    model: str = "",
    system_prompt: str = "",
    type: Access = "ReadWrite",  # noqa: A002
    background: Annotated[bool, "return at once; results arrive as messages"] | None = None,
) -> Result:
    """Give tasks to subagents, which work in parallel. They cannot see this conversation: describe each fully."""
    orders = [*(tasks or ()), *([Order(description=description)] if description else ())]
    if not 0 < len(orders) <= MOST_TASKS:
        raise ToolError(f"Give a description, or up to {MOST_TASKS} tasks.")
    shared = Order(description="", label=label, agent=agent, model=model, system_prompt=system_prompt, type=type)
    work = [task_for(ctx, order, shared) for order in orders]
    if background or (background is None and not ctx.settings["tools.agent.wait"]):
        started = ", ".join(f"{each.id} ({each.task.label})" for each in ctx.subagents.start(work))
        return Result(f"Started in the background: {started}. Each result will arrive as a message; do not poll.")
    reports = [each.report() for each in ctx.subagents.run(work)]
    outside = list(dict.fromkeys(source for each in reports for source in (each.extra or {}).get("outside", ())))
    text = "\n\n".join(each.text for each in reports)
    return Result(text, error=all(each.error for each in reports), extra={"outside": outside} if outside else None)


@tool()
def list_subagents(ctx: Context) -> str:
    """List the subagents that you have started."""
    rows = [{"id": each.id, "label": each.task.label, "state": each.state} for each in ctx.subagents.started.values()]
    return table(rows) if rows else "No subagent has been started."


@tool()
def get_subagent_result(ctx: Context, subagent_id: str) -> Result:
    """Read a subagent's last message."""
    return _find(ctx, subagent_id).report()


@tool()
def read_subagent_screen(ctx: Context, subagent_id: str, lines: int = 30) -> Result:
    """Read a subagent's latest activity."""
    return _find(ctx, subagent_id).report(activity=max(lines, 1))


@tool()
def send_subagent_input(ctx: Context, subagent_id: str, text: str) -> str:
    """Steer a running subagent, or make a finished one go on."""
    if not text.strip():
        raise ToolError("text must not be empty.")
    _find(ctx, subagent_id).send(text)
    return "Sent. Its answer will arrive as a message."


@tool()
def approve_subagent(ctx: Context, subagent_id: str, decision: Literal["approve", "reject"]) -> str:
    """Answer a subagent that waits for approval. To approve is to put its question to the user."""
    subagent = _find(ctx, subagent_id)
    if decision == "approve":
        return "The user approved it." if subagent.ask_user() else "The user did not approve it."
    subagent.reject()
    return "Rejected."


@tool()
def close_subagent(ctx: Context, subagent_id: str) -> str:
    """End a subagent and its commands."""
    _find(ctx, subagent_id).close()
    return "Closed."


def _find(ctx: Context, subagent_id: str) -> Subagent:
    started = ctx.subagents.started
    if subagent_id not in started:
        raise ToolError(f"There is no subagent {subagent_id!r}. Ids: {', '.join(started) or 'none'}.")
    return started[subagent_id]
