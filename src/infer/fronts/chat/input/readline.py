"""A text area that edits as a shell does."""

from textual.document._document import EditResult
from textual.widgets import TextArea


class ReadlineArea(TextArea):
    _killed = ""

    @property
    def before_cursor(self) -> str:
        return self.get_text_range((0, 0), self.cursor_location)

    def write(self, text: str, over: str = "") -> None:
        """In place of the selection, or of `over`, which ends at the cursor."""
        row, column = self.cursor_location
        start, end = ((row, column - len(over)), (row, column)) if over else self.selection
        self.move_cursor(self.replace(text, start, end).end_location)

    def action_cut(self) -> None:
        """Only a selection, since ctrl+x also begins a sequence."""
        if self.selected_text:
            super().action_cut()

    def action_yank(self) -> None:
        self.write(self._killed)

    def _delete_via_keyboard(self, start: tuple[int, int], end: tuple[int, int]) -> EditResult | None:
        result = super()._delete_via_keyboard(start, end)
        if result and len(result.replaced_text) > 1:
            self._killed = result.replaced_text
        return result
