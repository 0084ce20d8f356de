"""Strategies that spoil a sound sample, which reaches deeper into a parser than random input does."""

import copy

from hypothesis import strategies as st

SPLINTERS = [
    *"\0\t\n\r\x0c\x1b\x85\u2028\u202e\ufeff\ud800²٣ß😀 \"'`\\/$&*?!#%@:;,.|=+-_()[]{}<>0",
    *("${", "```", "---\n", "\x1b[", "\x1b]0;", "-1", "1e999", "NaN", "null", "9" * 12, "9" * 5000, "[" * 3000),
]
ODD_VALUES = [None, True, -1, 0.5, float("nan"), 10**400, "", "x", "../x", "\0\ud800", [], [7], [{}], {}, {"x": [7]}]


@st.composite
def damaged_text(draw, text):
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.sampled_from(range(len(text) + 1)))
        text = text[:start] + draw(st.sampled_from(["", *SPLINTERS])) + text[start + draw(st.integers(0, 3)) :]
    return text


def damaged_data(data):
    """JSON data with an odd value in one place."""
    return st.builds(_replaced, st.just(data), st.sampled_from(list(_places(data))), st.sampled_from(ODD_VALUES))


def _places(data):
    if isinstance(data, dict | list | tuple):
        for key in data if isinstance(data, dict) else range(len(data)):
            if not isinstance(data, tuple) and not isinstance(data[key], tuple):  # a tuple's own shape is kept
                yield (key,)
            yield from ((key, *below) for below in _places(data[key]))


def _replaced(data, place, value):
    holder = data = copy.deepcopy(data)
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    return data
