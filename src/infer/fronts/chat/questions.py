"""The panel in which the agent asks for an approval or an answer."""

import time
from collections.abc import Callable
from typing import Any

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static

from infer.core.events import Approval, Decision
from infer.fronts.chat.canvas import Canvas
from infer.host.terminal import spelled_out

SETTLE_SECONDS = 0.5
RISKS = {"safe": "✓ safe", "unknown": "? unknown risk", "danger": "! dangerous"}


class ApprovalPanel(Vertical, can_focus=True):
    """Enter approves only what is safe, and keys that were meant for the input approve nothing."""

    def __init__(self, approval: Approval, canvas: Canvas, answer: Callable[[Any], None]) -> None:
        super().__init__(classes=f"question {approval.risk}")
        self._approval, self._canvas, self._answer = approval, canvas, answer
        self._last_key = time.monotonic()

    def compose(self) -> ComposeResult:
        approval = self._approval
        is_command = bool(approval.call and "command" in approval.call.arguments)
        self.border_title = RISKS[approval.risk] if is_command else "approval"
        if approval.preview:
            with VerticalScroll(classes="preview", can_focus=False):
                yield Static(Text(spelled_out(approval.preview)) if is_command else self._canvas.diff(approval.preview))
        yield Static(Text(spelled_out(approval.question), "bold"))
        choices = {"y": "yes", "n": "no"} | ({"a": f"always: {approval.always}"} if approval.always else {})
        accent = self._canvas.style("accent")
        yield Static(Text("   ").join(Text.assemble((key, accent), f" {label}") for key, label in choices.items()))

    def on_key(self, event: events.Key) -> None:
        event.stop()
        if time.monotonic() - self._last_key < SETTLE_SECONDS:
            self._last_key = time.monotonic()
        elif event.key == "y" or (event.key == "enter" and self._approval.risk == "safe"):
            self._answer(Decision(True))
        elif event.key == "a" and self._approval.always:
            self._answer(Decision(True, always=True))
        elif event.key == "n":
            self._answer(Decision(False))
