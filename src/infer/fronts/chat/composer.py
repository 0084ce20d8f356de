"""Where the user types."""

from textual import events
from textual.message import Message
from textual.widgets import TextArea

NEW_LINE = ("alt+enter", "shift+enter", "ctrl+j")


class Composer(TextArea):
    class Submitted(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self) -> None:
        super().__init__(compact=True, highlight_cursor_line=False, placeholder="Ask anything, or /help")
        self.cursor_blink = False  # an idle chat wakes nobody

    def put(self, text: str) -> None:
        """Before whatever is being typed."""
        self.text = "\n".join(filter(None, [text, self.text]))
        self.move_cursor(self.document.end)

    async def _on_key(self, event: events.Key) -> None:
        if event.key in NEW_LINE:
            self.insert("\n")
        elif event.key == "enter":
            if self.text.strip():
                self.post_message(self.Submitted(self.text))
                self.clear()
        else:
            return
        event.stop()
        event.prevent_default()
