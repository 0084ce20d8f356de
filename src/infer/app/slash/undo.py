"""/undo: restore the files that the latest turn changed."""

from infer.app.chat import Chat
from infer.core.errors import UsageError
from infer.core.messages import nudge
from infer.host.checkpoints import undo as checkpoints
from infer.host.checkpoints.naming import in_short


def undo(chat: Chat, text: str) -> str:
    settings, words = chat.ctx.settings, {word.removeprefix("--") for word in text.split()}
    if words == {"list"}:
        return checkpoints.table_of_turns(settings)
    if words == {"skip"}:
        return checkpoints.skip(settings)
    if words - {"redo", "force", "dry-run"}:
        raise UsageError("Usage: /undo [redo] [--force] [--dry-run] | list | skip")
    report = checkpoints.undo(settings, redo="redo" in words, force="force" in words, dry_run="dry-run" in words)
    if report.files and chat.ctx.log.context:
        command, files = "undo redo" if "redo" in words else "undo", in_short(list(report.files))
        with chat.agent.holding_log():
            chat.ctx.record(nudge(chat.ctx.prompts("files-undone", command=command, files=files)))
    return report.text
