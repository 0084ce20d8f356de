"""The front of `infer agent`. As a context manager it reports how the run ended, however that was."""

import json
from collections.abc import Container
from pathlib import Path
from typing import Self

from infer.core.context import Context
from infer.core.errors import LimitReached, UsageError, describe
from infer.core.events import Event, Logged
from infer.core.messages import Message
from infer.core.usage import Totals, bill_of, totals
from infer.fronts.lines import Lines
from infer.host.files import write_private
from infer.host.settings.layers import Settings


class Unattended(Lines):
    def __init__(self, settings: Settings, flags: Container[str], *, calls: bool = False) -> None:
        # `value` works with faulty settings too, and their fault must be reported like any other.
        super().__init__(calls=calls, verbose="verbose" in flags, thinking=settings.value(("agent", "show_thinking")))
        self.currency: str = settings.value(("pricing", "currency"))
        self.model: str = settings.value(("agent", "model"))
        self.conversation = ""
        self.answer = ""
        self._bills: list[Message] = []
        self._result_file: Path | None = None

    def save_result_to(self, path: Path) -> None:
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a regular file. Give --result-file the name of one.")
        if not path.parent.is_dir():
            raise UsageError(f"There is no folder {path.parent}. Make it, or give --result-file another path.")
        write_private(path, "")  # fails before the work is paid for, and leaves no earlier run's result
        self._result_file = path

    def begin(self, ctx: Context) -> None:
        self.model, self.conversation = ctx.model.name, ctx.conversation

    def show(self, event: Event) -> None:
        if isinstance(event, Logged) and "usage" in event.message:
            self._bills.append(bill_of(event.message))
        super().show(event)

    def end(self, spent: Totals, failure: str) -> None:
        """Show the outcome. `failure` is empty if the task was answered."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, LimitReached):
            self.answer = error.answer
        failure = describe(error) if isinstance(error, Exception) else "Interrupted." if error else ""
        try:
            if self._result_file:
                result = {"final_assistant": self.answer, "success": not error, "session_id": self.conversation}
                write_private(self._result_file, json.dumps(result | ({"error": failure} if error else {})) + "\n")
        finally:
            self.end(totals(self._bills), failure)
