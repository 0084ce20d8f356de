"""A word as a database can look for it in any case, knowing only bytes and ASCII's letters."""

import json
import re
from typing import NamedTuple


class Needle(NamedTuple):
    """Found in a log once its ASCII is in lower case, and each key of `folds` is replaced by its value."""

    text: bytes
    folds: dict[bytes, bytes]

    def is_in(self, data: bytes) -> bool:
        data = data.lower()
        if not data.isascii():
            for form, folded in self.folds.items():
                data = data.replace(form, folded)
        return self.text in data


def needle_for(word: str) -> Needle:
    """Only infer writes to a database, so a character has one spelling. Its cases are those that a search accepts."""
    alphabet = "".join(map(chr, range(0x10000))) + word.lower() + word.upper()
    text = b""
    folds: dict[bytes, bytes] = {}
    for char in word:
        cases = re.findall(re.escape(char), alphabet + char, re.IGNORECASE)
        folded, *others = sorted(set(map(_spelled, cases)))
        text += folded
        folds |= dict.fromkeys(others, folded)
    return Needle(text, folds)


def _spelled(char: str) -> bytes:
    return json.dumps(char, ensure_ascii=False)[1:-1].encode(errors="replace").lower()
