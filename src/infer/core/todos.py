"""The model's to-do list. It is kept in the log, so it survives a resume and follows a rewind."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from infer.core.log import Log

MARKS = {"pending": "[ ]", "in_progress": "[>]", "completed": "[x]"}


class Todo(TypedDict):
    content: str
    status: Literal["pending", "in_progress", "completed"]


def todos_of(log: Log) -> list[Todo]:
    """The latest list. Logs may be edited by hand, so what is not a to-do is passed over."""
    latest = next((entry["todos"] for entry in reversed(log.live) if isinstance(entry.get("todos"), list)), ())
    return [
        Todo(content=str(item["content"]), status=item["status"])
        for item in latest
        if isinstance(item, dict) and "content" in item and str(item.get("status")) in MARKS
    ]


def checklist(todos: Iterable[Todo]) -> str:
    return "\n".join(f"{MARKS[todo['status']]} {todo['content']}" for todo in todos)
