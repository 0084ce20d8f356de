"""The workspaces that `infer undo` reaches from where the user stands."""

import os
from pathlib import Path

from infer.host.checkpoints.store import workspaces
from infer.host.checkpoints.undo import latest_time
from infer.host.git import WORKTREES, find_repository
from infer.host.sandbox.boundary import within
from infer.host.settings.layers import Settings


def in_line(settings: Settings, *, redo: bool = False) -> list[Settings]:
    """Settings for each that has something to take back, the latest first. Failing any, those given."""
    here, home = os.path.realpath(settings.workspace), os.path.realpath(settings.home)
    others = [folder for folder in workspaces(settings.home) if folder != here and _is_near(folder, here, home)]
    times = {each: latest_time(each, is_undo=redo) for each in [settings, *(_at(settings, each) for each in others)]}
    return sorted(filter(times.get, times), key=times.__getitem__, reverse=True) or [settings]


def _is_near(folder: str, here: str, home: str) -> bool:
    """In the same checkout, or a --worktree of it. Without git, one holds the other, below the home folder."""
    if not os.path.isdir(folder):
        return False
    ours, theirs = find_repository(here), find_repository(folder)
    if ours and theirs and not within(home, ours.root):
        is_offshoot = within(folder, f"{home}/{WORKTREES}") and not within(here, f"{home}/{WORKTREES}")
        return ours.common_dir == theirs.common_dir if is_offshoot else ours.root == theirs.root
    outer, inner = sorted((here, folder), key=len)
    return within(inner, outer) and not within(home, outer)


def _at(settings: Settings, folder: str) -> Settings:
    moved = settings.copy()
    moved.workspace = Path(folder)
    return moved
