"""The prompt of a batch, and the places in it that a row fills."""

import json
import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from infer.core.errors import InferError, UsageError
from infer.core.messages import Json

WHOLE = ("input", "line")  # these stand for the whole row, unless it has a field of that name
BRACES = r"\{(\{[^{}\n]+\})\}|\{([^{}\n]+)\}"
NAME = r"\w[\w .()/#%$?-]*"  # other text in braces, such as JSON, is a field only if the row has it


class Template:
    def __init__(self, text: str) -> None:
        self.text = text
        self.fields = [name for _, name in re.findall(BRACES, text) if re.fullmatch(NAME, name) and name not in WHOLE]

    def check(self, known: Collection[str]) -> None:
        for name in self.fields:
            if name not in known:
                near = "".join(f" Did you mean {{{each}}}?" for each in get_close_matches(name, known, n=1))
                raise UsageError(
                    f"The prompt has {{{name}}}, but the rows have only: {', '.join(known)[:500] or 'input'}.{near}\n"
                    f"For the braces themselves, write {{{{{name}}}}}."
                )

    def fill(self, row: Any) -> tuple[str, str]:
        """What comes first as context, which is the row unless the prompt takes from it, and the prompt."""
        values: Json = dict.fromkeys(WHOLE, row) | (row if isinstance(row, dict) else {})
        if missing := [name for name in self.fields if name not in values]:
            raise InferError(f"This row has no field {missing[0]}.")
        takes = any(name in values for _, name in re.findall(BRACES, self.text) if name)
        text = re.sub(BRACES, lambda found: found[1] or _as_text(values.get(found[2], found[0])), self.text)
        return "" if takes else _as_text(row), text


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
