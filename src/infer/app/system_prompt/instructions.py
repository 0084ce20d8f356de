"""What the user and the project tell coding agents, in AGENTS.md and CLAUDE.md."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from infer.core.context import Context
from infer.core.errors import InferError
from infer.host.files.attachments import read_project_text, read_text
from infer.host.git import find_repository
from infer.host.users import is_kept_out

AGENTS, CLAUDE = "AGENTS.md", "CLAUDE.md"
MAX_TOTAL = 32_000  # characters
MAX_POINTER = 200


def instructions(ctx: Context) -> str:
    """The most general first. The nearest ones have first claim on the room."""
    sections, room = [], MAX_TOTAL
    for name, text in reversed([*_users_own(ctx), *_projects(ctx)]):
        if len(text) > room:
            ctx.notify(f"{name} is cut short: instructions may have {MAX_TOTAL:,} characters in all.")
        if room > 0:
            sections.append(f'<instructions from="{name}">\n{text[:room]}\n</instructions>')
        room -= len(text)
    return ctx.prompts("instructions", files="\n".join(reversed(sections))) if sections else ""


def _users_own(ctx: Context) -> Iterator[tuple[str, str]]:
    path = ctx.settings.home / ".infer" / AGENTS
    if path.is_file() and not is_kept_out(ctx.settings) and (text := _readable(ctx, partial(read_text, path))):
        yield f"~/.infer/{AGENTS}", text


def _projects(ctx: Context) -> Iterator[tuple[str, str]]:
    workspace, repository = ctx.workspace.resolve(), find_repository(ctx.workspace)
    root = Path(repository.root) if repository and not ctx.settings["sandbox.isolated"] else workspace
    below = workspace.relative_to(root)
    for folder in reversed([below, *below.parents]):
        names = [str(folder / AGENTS), str(folder / CLAUDE)]
        agents, claude = (_readable(ctx, partial(read_project_text, root, name)) for name in names)
        if agents and (claude in agents or _points_to(claude, AGENTS)):
            claude = ""
        if claude and (agents in claude or _points_to(agents, CLAUDE)):
            agents = ""
        yield from ((name, text) for name, text in zip(names, (agents, claude), strict=True) if text)


def _points_to(text: str, name: str) -> bool:
    """Whether it says no more than "see the other file"."""
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    return len(text) <= MAX_POINTER and bool(lines) and all(name in line for line in lines)


def _readable(ctx: Context, read: Callable[[], str]) -> str:
    try:
        return read()
    except InferError as error:
        ctx.notify(f"Instructions are left out: {error}")
        return ""
