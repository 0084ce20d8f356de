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
    from rich.text import Text

    from infer.fronts.chat.markdown import ChatMarkdown

    console = Console()
    unwrapped = console.options.update_width(2 * max(map(len, text.split("\n"))) + console.width)
    for line in console.render_lines(ChatMarkdown(harmless(text), "ansi_dark"), unwrapped, pad=False):
        drawn = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        drawn.rstrip()
        console.print(drawn, soft_wrap=True)
