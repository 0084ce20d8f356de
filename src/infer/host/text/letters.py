"""Comparing words as people do."""

import unicodedata
from itertools import filterfalse

STROKED = str.maketrans("łøđħı", "lodhi")


def folded(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold().translate(STROKED)
    return unicodedata.normalize("NFC", "".join(filterfalse(unicodedata.combining, letters)))
