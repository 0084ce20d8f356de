"""Markdown that infer has laid out, such as a digest: drawn on a terminal, and as it is anywhere else."""

import sys

from infer.fronts.lines import print_answer
from infer.host.terminal import harmless


def print_markdown(text: str) -> None:
    """The terminal does the wrapping, so that a long link stays whole."""
    if not sys.stdout.isatty():
        print_answer(text)
        return
    from rich.console import Console
    from rich.segment import Segment, Segments

    from infer.fronts.chat.markdown import ChatMarkdown

    console = Console()
    unwrapped = console.options.update_width(2 * max(map(len, text.split("\n"))) + console.width)
    for line in console.render_lines(ChatMarkdown(harmless(text), "ansi_dark"), unwrapped, pad=False):
        while line and not line[-1].text.strip():
            line.pop()
        console.print(Segments([*line, Segment.line()]), crop=False)
