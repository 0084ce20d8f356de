"""Lending the terminal to the user's editor."""

from collections.abc import Callable
from typing import Any, TypeVar

from textual.app import App, SuspendNotSupported

from infer.core.errors import InferError

T = TypeVar("T")


def with_terminal(app: App[Any], edit: Callable[[], T]) -> T:
    try:
        with app.suspend():
            try:
                return edit()
            except Exception as error:  # raised in here, it would keep Textual from taking the terminal back
                failure = error
    except SuspendNotSupported:
        raise InferError("An editor needs a terminal, and this chat has none.") from None
    raise failure
