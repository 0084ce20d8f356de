"""Usage: infer agent [FLAGS] TASK

Works on a task in this folder until it is done. Progress is readable on a terminal, and JSONL anywhere else.

  infer agent "fix issue 38"
  infer agent "make @src/parser.py accept tabs" -f screenshot.png
  infer agent --worktree faster-ci "halve the time that the tests take"
"""

import sys
from contextlib import ExitStack
from pathlib import Path

from infer.app.agent import Agent
from infer.app.profiles import CODING
from infer.app.system_prompt import KEY
from infer.app.typed.mentions import attach, compose, transcript, with_attachments
from infer.app.typed.prefixes import split_prefixes
from infer.cli.arguments import Arguments, Flag
from infer.cli.start import answer_rules, resumed, settled, with_flagged_video
from infer.core.errors import UsageError
from infer.core.events import Notice
from infer.core.messages import Message, text_of, user
from infer.fronts.pipe import REFUSED, SILENT_SECONDS, is_input_coming, read_stdin
from infer.fronts.unattended import Unattended
from infer.fronts.unattended.stream import Stream
from infer.host.files.attachments import is_recording, read_image
from infer.host.prompts import PromptFiles
from infer.host.settings.layers import Settings

FLAGS = [
    Flag("--require-approval", "Ask before changes: approval_request on stdout, approval_response on stdin"),
    Flag("--heartbeat", "Use the system prompt of the daemon's heartbeat"),
    Flag("--remote", "Use the system prompt for a user who is away from this machine"),
    Flag("--result-file", "Write the answer and the outcome to this file, as JSON", "FILE"),
    Flag("--worktree", 'Work in a git worktree and branch of its own: --worktree [NAME] "TASK"', "[NAME]"),
]


def run(arguments: Arguments, settings: Settings) -> int:
    flags = arguments.flags
    name, typed = _name_and_task(arguments)
    with _front_for(arguments, settings) as front, ExitStack() as stack:
        if "result-file" in flags:
            front.save_result_to(Path(flags["result-file"]))
        files, recordings = _files(arguments)
        given = [*files, *_piped(arguments, front, has_task=bool(typed))]
        if not (typed or given or recordings):
            raise UsageError('There is no task. Usage: infer agent [FLAGS] "TASK"; see `infer agent --help`.')
        rules = answer_rules(arguments, settings)
        settings = settled(settings, front)
        if "worktree" in flags:
            from infer.app.worktree import worktree

            settings = stack.enter_context(worktree(settings, name, lambda text: front.show(Notice(text))))
        if "heartbeat" in flags:
            from infer.app.heartbeat import use_heartbeat_prompt

            use_heartbeat_prompt(settings)
        elif "remote" in flags:
            settings.override(KEY, PromptFiles(settings)("remote"))
        resume = resumed(arguments, settings, CODING)
        agent = stack.enter_context(Agent(settings, CODING, front, resume=resume, rules=rules))
        if "require-approval" in flags and "agent.mode" not in arguments.overrides and agent.ctx.mode != "plan":
            agent.ctx.mode = "standard"
        front.begin(agent.ctx)
        given += [transcript(agent.ctx, Path(name), name) for name in recordings]
        front.answer = text_of(agent.run(with_flagged_video(agent, arguments, _prompt(agent, typed, given))))
    return REFUSED if front.refused else 0


def _name_and_task(arguments: Arguments) -> tuple[str, str]:
    """With --worktree, a single word beside a quoted task is the worktree's name."""
    words = arguments.words
    if arguments.flags.get("worktree") == "" and len(words) == 2:
        for name, task in (words, words[::-1]):
            if len(name.split()) == 1:
                return name, task.strip()
    return arguments.flags.get("worktree", ""), " ".join(words).strip()


def _front_for(arguments: Arguments, settings: Settings) -> Unattended:
    if "require-approval" in arguments.flags:
        from infer.fronts.unattended.supervised import Supervised

        return Supervised(settings, arguments.flags)
    if sys.stdout.isatty() or "telegram" in arguments.flags:
        from infer.fronts.unattended.progress import Commentary

        return Commentary(settings, arguments.flags)
    return Stream(settings, arguments.flags)


def _files(arguments: Arguments) -> tuple[list[Message], list[str]]:
    """The attachments, and the names of recordings, which wait for the agent."""
    lists = arguments.flags.get("file", ())
    names = [name for each in lists for name in ([each] if Path(each).exists() else each.split(",")) if name]
    images = [user("", images=[read_image(Path(name))]) for name in arguments.flags.get("image", ())]
    recordings = [name for name in names if is_recording(Path(name))]
    return [attach(Path(name), name) for name in names if name not in recordings] + images, recordings


def _piped(arguments: Arguments, front: Unattended, has_task: bool) -> list[Message]:
    if arguments.flags.keys() & {"no-stdin", "require-approval"} or sys.stdin.isatty():
        return []
    if has_task and not is_input_coming():
        front.show(
            Notice(f"Going on without stdin, which was silent for {SILENT_SECONDS} s. --no-stdin saves the wait.")
        )
        return []
    return [user(text, outside="piped input")] if (text := read_stdin()) else []


def _prompt(agent: Agent, typed: str, given: list[Message]) -> Message:
    task, keys = split_prefixes(agent, typed)
    return with_attachments(compose(agent.ctx, task), given) | keys
