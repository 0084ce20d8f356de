"""/undo: restore the files that the latest turn changed."""

from infer.app.chat import Chat
from infer.core.errors import UsageError
from infer.host.checkpoints import undo as checkpoints


def undo(chat: Chat, text: str) -> str:
    settings, words = chat.ctx.settings, {word.removeprefix("--") for word in text.split()}
    if words == {"list"}:
        return checkpoints.table_of_turns(settings)
    if words == {"skip"}:
        return checkpoints.skip(settings)
    if words - {"redo", "force", "dry-run"}:
        raise UsageError("Usage: /undo [redo] [--force] [--dry-run] | list | skip")
    return checkpoints.undo(settings, redo="redo" in words, force="force" in words, dry_run="dry-run" in words).text
