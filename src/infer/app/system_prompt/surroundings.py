"""The workspace, memory and userinfo, as they were when the conversation began."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from infer.app.profiles import Profile
from infer.app.rules import works_in_blocks
from infer.core.context import Context
from infer.core.messages import Message
from infer.core.rules import Rule, RunTurn
from infer.host.git import find_repository
from infer.host.users.personal import place_of

KEY = "surroundings"
MAX_NAMES = 25


class Surroundings:
    """Each text is known by the path that it describes. Once logged, it is never made again."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._made: dict[str, str] = {}

    def texts(self, profile: Profile) -> dict[str, str]:
        ctx, logged, texts = self._ctx, self.logged(), {}
        for path, describe in _sources(ctx, profile):
            key = str(path)
            if key not in logged and key not in self._made:
                self._made[key] = describe(ctx, path) if path.exists() else ""
            texts[key] = logged[key] if key in logged else self._made[key]
        return texts

    def logged(self) -> dict[str, str]:
        snapshots = (entry[KEY] for entry in reversed(self._ctx.log.live) if isinstance(entry.get(KEY), dict))
        return {path: str(text) for each in snapshots for path, text in each.items()}


class KeepSurroundings(Rule):
    """Logs the texts with the first prompt, so that a resumed conversation gets the same system prompt."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        surroundings = ctx.use(Surroundings)
        logged = surroundings.logged()
        new = {path: text for path, text in surroundings.texts(self._profile).items() if path not in logged}
        return proceed(prompt | {KEY: new} if new else prompt)


def _sources(ctx: Context, profile: Profile) -> Iterator[tuple[Path, Callable[[Context, Path], str]]]:
    if "userinfo" in ctx.tools.kits:
        yield place_of("userinfo", ctx.settings, ctx.user), _userinfo
    if "memory" in ctx.tools.kits:
        yield place_of("memory", ctx.settings, ctx.user) / "MEMORY.md", _memory
    if not (profile.is_bare or works_in_blocks(ctx, profile)):
        yield ctx.workspace, _workspace


def _userinfo(ctx: Context, _: Path) -> str:
    from infer.kits.userinfo.telling import opening_text

    return opening_text(ctx)


def _memory(ctx: Context, index: Path) -> str:
    from infer.kits.memory.index import opening_text

    return opening_text(ctx, index)


def _workspace(ctx: Context, folder: Path) -> str:
    from infer.app.typed.mentions import listing

    return ctx.prompts(
        "surroundings",
        folder=folder,
        system=os.uname().sysname.replace("Darwin", "macOS"),
        date=time.strftime("%Y-%m-%d"),
        git=_git_state(folder),
        names=listing(folder, MAX_NAMES),
    )


def _git_state(workspace: Path) -> str:
    if not (repository := find_repository(workspace)):
        return "no repository"
    head = Path(repository.git_dir, "HEAD").read_text("utf-8", "replace").strip()
    _, is_branch, branch = head.partition("ref: refs/heads/")
    return f"branch {branch[:100]}" if is_branch else "detached HEAD"
