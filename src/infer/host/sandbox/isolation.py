"""What an isolated conversation must not see: every place in which somebody else may keep something."""

import os

from infer.core.context import Settings
from infer.host.conversations.store import sqlite_path

SYSTEM = "bin dev etc lib lib32 lib64 libx32 nix opt proc run sbin snap sys usr Applications Library System private"
SHARED = "/tmp /var /home /dev/shm /run/user /run/secrets /run/credentials /run/media /System/Volumes"


def other_peoples_places(settings: Settings) -> set[str]:
    """Some of infer's own may have been put among the system's folders."""
    top = [entry.path for entry in os.scandir("/") if entry.name not in SYSTEM.split() and not entry.is_symlink()]
    database = sqlite_path(settings)
    own = [
        settings.home,
        settings.home / ".cache/infer",
        settings.trusted_project or settings.home,
        settings.env.get("TMPDIR") or "/tmp",
        settings.path("channels.workspaces"),
        settings.path("storage.jsonl.path"),
        database,
        f"{database}-wal",
    ]
    return {os.path.realpath(str(place)) for place in (*top, *SHARED.split(), *own)} - {"/"}
