"""`infer desktop stop`: a file that changes, in a folder that commands cannot reach."""

from pathlib import Path

from infer.core.context import Settings
from infer.host.files import stamp, write_private


def stop_all(settings: Settings) -> None:
    write_private(_path(settings), "")


def latest_stop(settings: Settings) -> object:
    return stamp(_path(settings))


def _path(settings: Settings) -> Path:
    return settings.home / ".infer/desktop-stop"
