"""The completions above the input."""

import asyncio

from textual.content import Content
from textual.widgets import Static

from infer.fronts.chat.input.completions import Completion, Completions
from infer.host.terminal import harmless

ROWS = 6
HINTS = "↑↓ choose · tab accept · esc close"


class Menu(Static):
    DEFAULT_CSS = """
    Menu {
        display: none;
        padding: 0 1;
        text-wrap: nowrap;
        text-overflow: ellipsis;
    }
    """

    def __init__(self, completions: Completions) -> None:
        super().__init__()
        self._completions = completions
        self._rows: list[Completion] = []
        self._index = 0
        self._wanted = self._shown = ""  # the word being typed, and the one that the rows are for
        self._is_searching = False

    def follow(self, word: str) -> None:
        self._wanted = word
        if not word:
            self._show("", [])
        elif not self._is_searching:
            self._is_searching = True
            self.run_worker(self._catch_up())

    def close(self) -> bool:
        """Whether it was open."""
        was_open = self.display
        self.follow("")
        return was_open

    def move(self, step: int) -> None:
        self._index = (self._index + step) % len(self._rows)
        self._draw()

    def choice(self, word: str) -> str:
        """Empty unless the rows are for this word."""
        return self._rows[self._index].text if self._rows and word == self._shown else ""

    async def search(self, word: str) -> None:
        self._wanted = word
        if word != self._shown:
            rows = await asyncio.to_thread(self._completions.of, word) if word else []
            if self._wanted == word != self._shown:
                self._show(word, rows)

    async def _catch_up(self) -> None:
        """One search at a time, so that fast typing skips the words in between."""
        while self._wanted != self._shown:
            await self.search(self._wanted)
        self._is_searching = False

    def _show(self, word: str, rows: list[Completion]) -> None:
        self._shown, self._rows, self._index = word, rows, 0
        self.display = bool(rows)
        if rows:
            self._draw()

    def _draw(self) -> None:
        top = max(self._index - ROWS + 1, 0)
        width = max((len(row.text) for row in self._rows if row.help), default=0)
        lines = [
            Content.assemble(
                (
                    f"{'›' if index == self._index else ' '} {harmless(row.text):{width}}",
                    "bold $text-primary" * (index == self._index),
                ),
                ("  " + " ".join(harmless(row.help).split()), "dim"),
            )
            for index, row in enumerate(self._rows[top : top + ROWS], top)
        ]
        footer = Content.styled(f"  {self._index + 1}/{len(self._rows)} · {HINTS}", "dim")
        self.update(Content("\n").join([*lines, footer]))
