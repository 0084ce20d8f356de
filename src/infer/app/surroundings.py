"""Where the agent works, as it was when the conversation began there."""

import os
import time
from pathlib import Path

from infer.app.mentions import listing
from infer.core.context import Context
from infer.core.messages import Message
from infer.core.rules import Rule, RunTurn
from infer.host.git import find_repository

KEY = "surroundings"
MAX_NAMES = 25


class KeepSurroundings(Rule):
    """Logs the snapshot with the first prompt, so that a resumed conversation gets the same system prompt."""

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        if _logged(ctx):
            return proceed(prompt)
        return proceed(prompt | {KEY: {str(ctx.workspace): ctx.use(surroundings)}})


def surroundings(ctx: Context) -> str:
    return _logged(ctx) or ctx.prompts(
        "surroundings",
        folder=ctx.workspace,
        system=os.uname().sysname.replace("Darwin", "macOS"),
        date=time.strftime("%Y-%m-%d"),
        git=_git_state(ctx.workspace),
        names=listing(ctx.workspace, MAX_NAMES),
    )


def _logged(ctx: Context) -> str:
    snapshots = (entry[KEY] for entry in ctx.log.live if isinstance(entry.get(KEY), dict))
    return next((str(text) for each in snapshots if (text := each.get(str(ctx.workspace)))), "")


def _git_state(workspace: Path) -> str:
    if not (repository := find_repository(workspace)):
        return "no repository"
    head = Path(repository.git_dir, "HEAD").read_text("utf-8", "replace").strip()
    _, is_branch, branch = head.partition("ref: refs/heads/")
    return f"branch {branch[:100]}" if is_branch else "detached HEAD"
