"""Small jobs on the text that people and models read."""

import shlex


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def shared_start(one: str, other: str) -> int:
    """How many characters both begin with."""
    length = min(len(one), len(other))
    return next((at for at in range(length) if one[at] != other[at]), length)


def counted(number: int, noun: str) -> str:
    """Such as "1 file" or "2,000 files"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def typed_words(text: str) -> list[str]:
    """Quotes group words, unless one stands alone, as in "it's"."""
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()
