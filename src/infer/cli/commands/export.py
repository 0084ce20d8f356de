"""Usage: infer export ID [--output FILE] [--format markdown|json|text]

Writes a conversation to chat_export_TIME.md, in the project's .infer folder or else in this one.
"""

from pathlib import Path

from infer.app.conversation.export import export, wants_summary
from infer.app.conversation.transcript import transcript
from infer.cli.arguments import Arguments, Flag
from infer.cli.commands.conversations import log_named
from infer.core.errors import UsageError
from infer.core.log import Log
from infer.host.settings.layers import Settings

FLAGS = [Flag("-o --output", "Write to this file instead; - is stdout", "FILE")]


def run(arguments: Arguments, settings: Settings) -> int:
    if len(arguments.words) != 1:
        raise UsageError("Usage: infer export ID. `infer conversations list` shows the ids.")
    log = log_named(settings, arguments.words[0])
    form, output = arguments.flags.get("format", "markdown"), arguments.flags.get("output")
    summary = _summary(settings, log) if wants_summary(settings, form) else ""
    if output in ("-", "/dev/stdout"):
        print(transcript(log, form, summary=summary), end="")
    else:
        print(export(log, settings, form, Path(output) if output else None, summary))
    return 0


def _summary(settings: Settings, log: Log) -> str:
    from infer.app.conversation.export_summary import summary_of
    from infer.cli.start import open_toolless
    from infer.fronts.lines import Lines

    with open_toolless(settings, Lines(), settings["export.summary_model"]) as agent:
        return summary_of(agent, log)
