"""Which skill a prompt's words point to."""

import math
import re
from collections import Counter

from infer.kits.skills.catalog import Skill

COMMON = (
    "the and for with that this from into use when user users you your are can any all how what please want asks "
    "should skill need has have about not will its was who why which does"
)
NAME_WEIGHT = 2


def best_match(prompt: str, skills: list[Skill], threshold: float) -> str:
    """The name with the greatest cosine between its words and the prompt's; empty if that is below the threshold."""
    asked = _words(prompt)
    scores = {each.name: _cosine(asked, _words(f"{each.name} " * NAME_WEIGHT + each.description)) for each in skills}
    name = max(scores, key=scores.__getitem__, default="")
    return name if name and scores[name] and scores[name] >= threshold else ""


def _words(text: str) -> Counter[str]:
    common = COMMON.split()
    return Counter(word.removesuffix("s") for word in re.findall(r"[^\W_]{3,}", text.lower()) if word not in common)


def _cosine(one: Counter[str], other: Counter[str]) -> float:
    shared = sum(count * other[word] for word, count in one.items())
    return shared and shared / math.hypot(*one.values()) / math.hypot(*other.values())
