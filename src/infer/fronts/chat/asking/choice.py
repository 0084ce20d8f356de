"""The panel that asks a question."""

from collections.abc import Callable
from typing import Any

from textual import events
from textual.content import Content

from infer.core.events import Question
from infer.fronts.chat.asking.panel import Deed, Panel
from infer.host.terminal import harmless
from infer.host.terminal.tables import plain


class QuestionPanel(Panel):
    def __init__(self, question: Question, answer: Callable[[Any], None]) -> None:
        super().__init__(answer)
        self._question, self._labels = question, [label for label, _ in question.options]
        self._at = 0
        self._ticked: set[int] = set()
        self._is_touched = False  # until then, Enter belongs to a draft in the input
        self.border_title = "question"

    def draw(self) -> None:
        self.heading.update(Content.styled(harmless(self._question.text), "bold"))
        self.body.update(Content("\n").join(map(self._row, range(len(self._labels)))))
        self.body.display = bool(self._labels)
        choosing = {"↑↓": "move", "space/1-9": "tick"} if self._question.multiple else {"↑↓/1-9": "choose"}
        hints = choosing | {"enter": "answer"} if self._labels else {}
        self.hint(hints | {"tab": "your own words", "esc": "stop"})

    def deed_for(self, key: events.Key, has_draft: bool) -> Deed | None:
        numbers = {str(at + 1): at for at in range(len(self._labels))}
        is_meant = self._is_touched or not has_draft
        match key.key:
            case "up" | "down" if self._labels:
                return lambda: self._move((self._at + (1 if key.key == "down" else -1)) % len(self._labels))
            case number if number in numbers:
                return lambda: self._choose(numbers[number])
            case "space" if self._question.multiple and self._labels and is_meant:
                return lambda: self._choose(self._at)
            case "enter" if self._labels and is_meant:
                return lambda: self._send(*([] if self._ticked else [self._labels[self._at]]))
            case name if name == "tab" or (key.is_printable and not has_draft):
                first = key.character if key.is_printable else ""
                return lambda: self.open_field(first or "", self._send, {"enter": "answer"})
        return None

    def is_final(self, key: events.Key) -> bool:
        return key.key.isdigit() and not self._question.multiple

    def _row(self, at: int) -> Content:
        label, description = map(plain, self._question.options[at])
        box = ("[x] " if at in self._ticked else "[ ] ") * self._question.multiple
        name = f"{'›' if at == self._at else ' '} {at + 1}. {box}{label}"
        return Content.assemble((name, "bold $text-primary" * (at == self._at)), (f"  {description}", "dim"))

    def _move(self, to: int) -> None:
        self._at, self._is_touched = to, True
        self.draw()
        self.preview.scroll_to(y=self.preview.max_scroll_y * to / max(len(self._labels) - 1, 1), animate=False)

    def _choose(self, at: int) -> None:
        self._ticked ^= {at}
        self._move(at)
        if not self._question.multiple:
            self._send()

    def _send(self, *more: str) -> None:
        self.answer(", ".join([*(self._labels[at] for at in sorted(self._ticked)), *more]))
