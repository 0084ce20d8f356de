"""Failures that a user can act on. Their text gives the cause and the remedy, in one or two lines."""

from typing import Self


class InferError(Exception):
    status = 1
    is_general = False  # whether any other prompt would meet it too, as with a bad key

    def in_general(self) -> Self:
        self.is_general = True
        return self


class UsageError(InferError):
    status = 2
    is_general = True


class ToolError(InferError):
    """A tool could not do what was asked. The text goes back to the model."""


class LimitReached(InferError):
    """A step or spending limit ended the turn. `answer` is what the model had to say by then."""

    def __init__(self, reason: str, answer: str = "") -> None:
        super().__init__(reason)
        self.answer = answer


class ModelError(InferError):
    """The provider gave no usable reply."""


class ModelUnavailable(ModelError):
    """The same request may succeed later. `wait` is how many seconds the server asked for."""

    def __init__(self, reason: str, wait: float | None = None) -> None:
        super().__init__(reason)
        self.wait = wait


class ContextOverflow(ModelError):
    """The request is larger than the model's window."""


class ReplayRefused(ModelError):
    """The provider no longer accepts reasoning that it signed or encrypted earlier."""


class Cancelled(BaseException):
    """The user stopped the turn. Like KeyboardInterrupt, it passes through `except Exception`."""


def describe(error: BaseException) -> str:
    """Ours explain themselves; any other needs its name."""
    return str(error) if isinstance(error, InferError) else f"{type(error).__name__}: {error}"
