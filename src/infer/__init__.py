"""One AI agent for wherever its user works."""

TYPE_CHECKING = False  # nothing is imported here, since the command is not ready for Ctrl-C yet

if TYPE_CHECKING:
    from typing import Any

    from infer.core import events
    from infer.core.errors import InferError
    from infer.core.tools import Effect, tool
    from infer.fronts.api import Agent, run, stream

__all__ = ["Agent", "Effect", "InferError", "events", "run", "stream", "tool"]


def __getattr__(name: str) -> "Any":
    """The API is imported on first use, so that the command does not pay for it."""
    from importlib import import_module

    if name == "events":
        return import_module("infer.core.events")
    if name in __all__:
        return getattr(import_module("infer.core.errors" if name == "InferError" else "infer.fronts.api"), name)
    raise AttributeError(name)
