"""The way out of plan mode."""

import os
import re
import time
from itertools import count
from pathlib import Path
from typing import Annotated

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.events import Approval
from infer.core.tools import Result, tool
from infer.host.files import make_private_folder
from infer.host.secrets import Secrets
from infer.host.settings.places import find_project


@tool()
def request_plan_approval(ctx: Context, title: str, plan: Annotated[str, "Markdown"]) -> Result:
    """Show the user your finished plan. If they approve it, plan mode ends."""
    if ctx.mode != "plan":
        raise ToolError("You are not in plan mode. Go on with the work.")
    if not plan.strip():
        raise ToolError("plan is empty. Call again with the whole plan.")
    text = ctx.use(Secrets).mask(f"# {title}\n\n{plan.strip()}")
    path = _save(_folder(ctx), title, text)
    ctx.notify(f"The plan is saved at {path}.")
    decision = ctx.approve(Approval("Carry out this plan?", preview=text, always="in auto mode", is_plan=True))
    if decision is None:
        return Result(ctx.prompts("plan-unattended", path=path), extra={"plan": text})
    if decision.approved:
        ctx.mode = "auto" if decision.always else "standard"
    verdict = ctx.prompts("plan-approved" if decision.approved else "plan-rejected", path=path)
    return Result(f"{verdict}\nTheir words: {decision.reason}" if decision.reason else verdict)


def _folder(ctx: Context) -> Path:
    """A cloned repository's links could lead anywhere."""
    own = find_project(ctx.workspace, ctx.settings.home).infer_folder
    if own and not ctx.settings["sandbox.read_only"] and not own.is_symlink() and not (own / "plans").is_symlink():
        return own / "plans"
    return ctx.settings.home / ".infer/plans"


def _save(folder: Path, title: str, text: str) -> Path:
    make_private_folder(folder)
    slug = "-".join(re.findall(r"\w+", title.lower()))[:50].rstrip("-") or "plan"
    stem = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{slug}"
    names = (folder / f"{stem}{f'-{number}' * (number > 1)}.md" for number in count(1))
    path = next(name for name in names if not os.path.lexists(name))
    with path.open("x", encoding="utf-8", errors="replace") as file:
        file.write(f"{text}\n")
    return path
