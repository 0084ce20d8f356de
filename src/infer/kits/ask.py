"""Questions to the user."""

from typing import NotRequired, TypedDict

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.events import Question
from infer.core.tools import tool


class Option(TypedDict):
    label: str
    description: NotRequired[str]


@tool()
def ask_user(ctx: Context, question: str, options: list[Option] | None = None, multi_select: bool = False) -> str:
    """Ask the user about a choice that only they can make. They may also answer in their own words."""
    if not question.strip():
        raise ToolError("question must not be empty.")
    choices = tuple((option["label"], option.get("description", "")) for option in options or ())
    answer = ctx.ask(Question(question, choices, multi_select))
    return f"The user answered: {answer}" if answer else ctx.prompts("no-answer")
