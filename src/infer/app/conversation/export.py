"""A conversation as a file to keep."""

import time
from itertools import count
from pathlib import Path

from infer.app.conversation.transcript import extension_of, transcript
from infer.core.errors import UsageError
from infer.core.log import Log
from infer.host.files import write_private
from infer.host.settings.layers import Settings


def export(log: Log, settings: Settings, form: str, path: Path | None, summary: str) -> Path:
    """Only a file that the user has named is ever replaced."""
    text = transcript(log, form, summary=summary).encode(errors="replace")
    if not path:
        usual = settings.project.infer_folder or settings.workspace
        folder = settings.path("export.output_dir") if settings["export.output_dir"] else usual
        stem = folder / time.strftime("chat_export_%Y%m%d_%H%M%S")
        paths = (Path(f"{stem}{f'_{serial}' * (serial > 1)}.{extension_of(form)}") for serial in count(1))
        path = next(each for each in paths if not each.exists())
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is not a file. Name a file to write.")
    write_private(path, text)
    return path


def wants_summary(settings: Settings, form: str) -> bool:
    return bool(settings["export.summary_model"]) and extension_of(form) == "md"
