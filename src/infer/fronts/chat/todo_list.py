"""The model's to-do list, in view while anything on it is open."""

from rich.text import Text
from textual.widgets import Static

from infer.core.todos import Todo
from infer.fronts.chat.canvas import plain

LOOKS = {"completed": ("✓", "dim strike"), "in_progress": ("▸", "bold"), "pending": ("○", "")}
MOST_SHOWN = 6


class TodoList(Static):
    _todos: list[Todo] | None = None

    def show(self, todos: list[Todo]) -> None:
        if todos == self._todos:
            return
        self._todos = todos
        first_open = next((at for at, todo in enumerate(todos) if todo["status"] != "completed"), None)
        start = max(min((first_open or 0) - 1, len(todos) - MOST_SHOWN), 0)
        lines = [_line(todo) for todo in todos[start : start + MOST_SHOWN]]
        if hidden := len(todos) - len(lines):
            lines.append(Text(f"  and {hidden} more: /todos", "dim"))
        self.update(Text("\n").join(lines))
        self.set_class(first_open is not None, "open")


def _line(todo: Todo) -> Text:
    mark, style = LOOKS[todo["status"]]
    return Text.assemble(f"{mark} ", plain(" ".join(todo["content"].split()), style))
