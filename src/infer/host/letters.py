"""Comparing words as people do."""

import unicodedata

STROKED = str.maketrans("łøđħı", "lodhi")


def folded(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold().translate(STROKED)
    return unicodedata.normalize("NFC", "".join(char for char in letters if not unicodedata.combining(char)))
