"""Writing to a terminal, and asking the person at it."""

import os
import sys

CODES = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)])
CODES_IN_FILES = {code: None for code in CODES if chr(code) not in "\f\r"}
REORDERING = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]  # these can make one command look like another


def harmless(text: str, *, for_file: bool = False) -> str:
    """The text without anything that a terminal would obey. A pipe may end at one, so it loses escapes too."""
    if "\x1b" in text:
        import re

        text = re.sub(r"\x1b\[[0-9;]*[mK]", "", text)  # colours would leave their digits behind
    return text.translate(CODES_IN_FILES if for_file else CODES)


def spelled_out(text: str) -> str:
    """For text that the user must judge: its control codes are shown, not dropped."""
    if text.isprintable():
        return text
    return text.translate({code: ascii(chr(code))[1:-1] for code in (*CODES, *REORDERING)})


def tell(text: str, dim: bool = False, end: str = "\n") -> None:
    """To stderr. If nobody reads that any more, the work goes on."""
    text = harmless(text)
    if dim and sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        text = f"\x1b[2m{text}\x1b[0m"
    try:
        print(text, end=end, file=sys.stderr, flush=True)
    except OSError:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115


def show_progress(text: str) -> None:
    """On a line that the next call, or any other output, writes over."""
    print(f"\x1b[K{harmless(text)}\r", end="", file=sys.stderr, flush=True)


def ask(question: str) -> str | None:
    """The line that the user types, or None where nobody is there to type it. Stdin may well be a pipe."""
    if not (sys.stderr.isatty() or sys.stdin.isatty()):
        return None
    import termios

    try:
        with open("/dev/tty", "r+b", buffering=0) as terminal:
            if os.tcgetpgrp(terminal.fileno()) != os.getpgrp():
                return None
            termios.tcflush(terminal, termios.TCIFLUSH)  # what was typed before the question does not answer it
            terminal.write(spelled_out(question).encode(errors="replace"))
            return terminal.readline().decode(errors="replace").strip()
    except OSError:
        return None
