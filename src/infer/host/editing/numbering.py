"""The line numbers that `read` shows, and that models copy back by mistake."""

import re

NUMBER = re.compile(r"^ *(\d+)(?:\t|$)", re.MULTILINE)
MAX_WIDTH = 2000


def numbered(number: int, line: str) -> str:
    return f"{number}\t{line}" if len(line) <= MAX_WIDTH else f"{number}\t{line[:MAX_WIDTH]} [The line goes on.]"


def is_numbered(text: str) -> bool:
    numbers = list(map(int, NUMBER.findall(text)))
    return "\t" in text and len(numbers) == text.rstrip("\n").count("\n") + 1 and numbers == sorted(numbers)


def unnumbered(text: str) -> str:
    return NUMBER.sub("", text)


def has_pasted_numbers(new: str, present: str) -> bool:
    """Unlike a new table with a column of numbers, it repeats lines that have none in the file."""
    if not is_numbered(new) or any(map(is_numbered, lines := set(present.split("\n")))):
        return False
    return any(line.strip() and line in lines for line in unnumbered(new).split("\n"))
