"""Where a model's quotation stands in a plain text. Every match has as many lines as the quotation."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from itertools import accumulate

Span = tuple[int, int]

LOOKALIKES = {"'": "‘’‚‛′", '"': "“”„‟″", "-": "‐‑‒–—―−", " ": "\xa0\u2002\u2003\u2007\u2009\u200a\u202f\u3000"}
FOLDS = {ord(fancy): simple for simple, fancies in LOOKALIKES.items() for fancy in fancies}
INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u2060\ufeff"))
MAX_COMPARED = 20_000  # lines, when looking for the nearest text


def exact_matches(text: str, quote: str) -> list[Span]:
    """Overlapping ones too, as they make a quotation just as ambiguous."""
    spans, start = [], -1
    while (start := text.find(quote, start + 1)) >= 0:
        spans.append((start, start + len(quote)))
    return spans


def tolerant_matches(text: str, quote: str) -> list[Span]:
    """Those of the strictest comparison that finds any."""
    if not quote.strip():
        return []
    return (
        list(_matching_lines(text, quote, str.strip))
        or exact_matches(text.translate(FOLDS), quote.translate(FOLDS))
        or list(_matching_lines(text, quote, _folded))
    )


def nearest_lines(text: str, quote: str) -> range:
    """The indexes of the lines that are most like the quotation; empty if none is like it."""
    places: dict[str, list[int]] = {}
    for index, line in enumerate(text.split("\n")):
        places.setdefault(line.strip()[:200], []).append(index)
    quoted = [line.strip()[:200] for line in quote.strip("\n").split("\n")]
    votes: Counter[int] = Counter()
    for at, line in enumerate(quoted[:50]):
        alike = [line] if line in places else []
        if not alike and at < 3:
            known = list(places)[:MAX_COMPARED]
            alike = get_close_matches(line, known, 1) or [each for each in known if line[:12] in each][:1]
        for each in filter(None, alike):
            votes.update({max(index - at, 0): max(1000 // len(places[each]), 1) for index in places[each]})
    return next((range(start, start + len(quoted)) for start, _ in votes.most_common(1)), range(0))


def _matching_lines(text: str, quote: str, key: Callable[[str], str]) -> Iterator[Span]:
    lines = text.split("\n")
    keys, wanted = list(map(key, lines)), list(map(key, quote.removesuffix("\n").split("\n")))
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    for first, line in enumerate(keys):
        if line == wanted[0] and keys[first : first + len(wanted)] == wanted:
            end = starts[first + len(wanted)] - (not quote.endswith("\n"))
            if end <= len(text):
                yield starts[first], end


def _folded(line: str) -> str:
    return unicodedata.normalize("NFKC", line.translate(FOLDS | INVISIBLE)).strip()
