"""Prompts that the daemon runs later."""

from typing import Annotated, Any, Literal

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.core.tools import Effect, tool
from infer.host.schedules.planner import COLUMNS, Planner, summary
from infer.host.schedules.schedule import Schedule

QUESTIONS = {
    "create": "sets up a prompt that will run unattended",
    "update": "changes a prompt that runs unattended",
    "delete": "removes a schedule",
}
# What a run wrote may hold outside text, so the model is told only how it went.
DETAILS = (*COLUMNS, "description", "prompt", "timezone", "run_once", "model", "tools")


def _preview(ctx: Context, arguments: Json) -> str:
    planner, operation = Planner(ctx.settings), arguments["operation"]
    if operation in ("create", "update"):
        return summary(planner.draft(*_request(ctx, planner, arguments)))
    return summary(planner.find(arguments.get("job_id", ""))) if operation == "delete" else operation


@tool(Effect.REMEMBERS, preview=_preview, insists=lambda ctx, arguments: QUESTIONS.get(arguments["operation"], ""))
def schedule(
    ctx: Context,
    operation: Literal["create", "list", "get", "update", "delete"],
    job_id: Annotated[str, "For get, update and delete"] = "",
    cron_expression: Annotated[str, "5 fields in the user's time zone, @daily and the like, or @every 90m"] = "",
    at: Annotated[str, "Instead of cron_expression: one local time, as 2030-05-31T18:00"] = "",
    prompt: Annotated[str, "Complete in itself: the run knows nothing of this conversation"] = "",
    run_once: bool | None = None,
    name: str = "",
    description: str = "",
    model: str = "",
    tools: Annotated[list[str] | None, "Those that a run must use unasked, such as any that send or act"] = None,
) -> Any:
    """Have a prompt run later, once or repeatedly, with its result sent to the user."""
    arguments = dict(locals())
    planner = Planner(ctx.settings)
    match operation:
        case "list":
            return [_picked(planner.facts(each), COLUMNS) for each in planner.all()]
        case "get":
            return _picked(planner.facts(planner.find(job_id)), DETAILS)
        case "delete":
            return planner.remove(job_id)
    saved = planner.save(*_request(ctx, planner, arguments))
    return f"Saved as {saved.id}. It runs while `infer daemon` does.\n{summary(saved)}"


def _request(ctx: Context, planner: Planner, arguments: Json) -> tuple[Json, Schedule | None]:
    changes = {key: arguments[key] for key in Schedule._field_defaults if arguments.get(key) not in (None, "")}
    known = {name for kit in ctx.tools.kits.values() for name in kit.tools}
    if unknown := [name for name in changes.get("tools", ()) if name not in known]:
        raise ToolError(f"There is no tool {unknown[0]}. Name only tools that you have.")
    return changes, planner.pending(arguments.get("job_id", "")) if arguments["operation"] == "update" else None


def _picked(facts: Json, keys: tuple[str, ...]) -> Json:
    return {key: facts[key] for key in keys if facts[key]}
