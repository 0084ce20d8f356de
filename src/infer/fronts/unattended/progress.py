"""For a person at a terminal: each step as it happens, then the answer and what it cost."""

from collections.abc import Container

from infer.core.events import Event, Logged
from infer.core.messages import text_of
from infer.core.usage import Totals
from infer.fronts.lines import print_answer
from infer.fronts.unattended import Unattended
from infer.host.settings.layers import Settings
from infer.host.terminal import tell


class Commentary(Unattended):
    def __init__(self, settings: Settings, flags: Container[str]) -> None:
        super().__init__(settings, flags, calls=True)

    def show(self, event: Event) -> None:
        super().show(event)
        if isinstance(event, Logged) and event.message.get("tool_calls") and (text := text_of(event.message).strip()):
            tell(text)

    def end(self, spent: Totals, failure: str) -> None:
        print_answer(self.answer)
        if spent.requests:
            tell(spent.text(self.currency), dim=True)
