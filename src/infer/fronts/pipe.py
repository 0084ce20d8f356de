"""The pipe: one prompt in, the answer alone out."""

import os
import select
import sys

from infer.app.agent import Agent
from infer.core.errors import LimitReached
from infer.core.messages import Message, text_of
from infer.fronts.lines import Lines, print_answer
from infer.host.files.attachments import MAX_TEXT, as_text
from infer.host.terminal import tell

SILENT_SECONDS = 2
REFUSED = 3


def answer(agent: Agent, front: Lines, prompt: Message) -> int:
    """Print the answer, and return the exit status."""
    show = (lambda text: None) if front.stream else print_answer
    try:
        show(text_of(agent.run(prompt)))
    except LimitReached as limit:
        show(limit.answer)
        raise
    return REFUSED if front.refused else 0


def is_input_coming() -> bool:
    """A producer may be silent for long. A program that starts us may leave stdin open and never use it."""
    if _speaks_within(SILENT_SECONDS):
        return True
    from infer.host.pipeline import has_producer

    return has_producer() or _speaks_within(0)  # it may have written and ended while we looked


def _speaks_within(seconds: float | None) -> bool:
    return bool(select.select([0], [], [], seconds)[0])


def read_stdin() -> str:
    if sys.stdin.isatty():
        return ""
    if not _speaks_within(SILENT_SECONDS):
        tell("infer: Waiting for input on stdin. If none is coming, use --no-stdin.")
    data = bytearray()
    while len(data) <= MAX_TEXT and _speaks_within(None) and (chunk := os.read(0, 1 << 16)):
        data += chunk
        if b"\0" in chunk:
            break
    return as_text(bytes(data), "The input on stdin")
