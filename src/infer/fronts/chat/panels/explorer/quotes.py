"""Lines of a file, picked for the prompt."""

from pathlib import PurePath
from typing import NamedTuple

from infer.app.conversation.transcript import fenced
from infer.fronts.chat.panels.pager import one_line
from infer.host.terminal import harmless


class Quote(NamedTuple):
    path: str
    rows: range  # from 0
    text: str
    note: str = ""

    def __str__(self) -> str:
        span = f"{self.rows.start + 1}" + f"-{self.rows.stop}" * (len(self.rows) > 1)
        heading = f"{one_line(self.path)}:{span} {self.note}".rstrip()
        if heading.startswith("!"):  # it would be taken for a command
            heading = f"./{heading}"
        return f"{heading}\n{fenced(harmless(self.text), one_line(PurePath(self.path).suffix[1:]))}\n"
