"""What the loop needs of a model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from infer.core.cancel import Cancel
from infer.core.events import Event
from infer.core.messages import Json, Message
from infer.core.tools import Tool


class Request(NamedTuple):
    system: str
    messages: list[Message]
    tools: Sequence[Tool] = ()
    schema: Json | None = None  # the JSON Schema that the answer must match
    thinking: str = ""  # off, on, low, medium or high; empty leaves it to the model
    max_tokens: int | None = None  # for this request, instead of the model's setting
    aside: bool = False  # asked by a tool or a rule: neither shown nor a step of the conversation


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def window(self) -> int | None:
        """The context size in tokens, if it is known."""

    def reply(self, request: Request, show: Callable[[Event], None], cancel: Cancel) -> Message:
        """The assistant's whole message. Its pieces go to `show` as they arrive."""

    def close(self) -> None: ...
