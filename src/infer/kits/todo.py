"""The model's to-do list."""

from infer.core.todos import Todo
from infer.core.tools import Result, tool


@tool()
def todo(todos: list[Todo]) -> Result:
    """Replace your to-do list. For work of several steps."""
    done = sum(item["status"] == "completed" for item in todos)
    return Result(f"{done} of {len(todos)} done." if todos else "The list is empty.", extra={"todos": todos})
