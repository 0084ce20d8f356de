"""Lines of a file, picked for the prompt."""

import re
from pathlib import PurePath
from typing import NamedTuple

from infer.fronts.chat.panels.pager import one_line
from infer.host.terminal import harmless


class Quote(NamedTuple):
    path: str
    rows: range  # from 0
    text: str
    note: str = ""

    def __str__(self) -> str:
        span = f"{self.rows.start + 1}" + f"-{self.rows.stop}" * (len(self.rows) > 1)
        fence = "`" + max(["``", *re.findall("`+", self.text)], key=len)
        heading = f"{one_line(self.path)}:{span} {self.note}".rstrip()
        if heading.startswith("!"):  # it would be taken for a command
            heading = f"./{heading}"
        return f"{heading}\n{fence}{one_line(PurePath(self.path).suffix[1:])}\n{harmless(self.text)}\n{fence}\n"


def mention(path: str) -> str:
    name = one_line(path)
    return f'@"{name}" ' if " " in name else f"@{name} "
